package dev.preflight.testing.aws;

import java.util.Map;

/** An answer, with errors in the shape of each service's protocol. */
public record AwsReply(int status, Map<String, String> headers, String body) {

  public static AwsReply ok(String body) {
    return new AwsReply(200, Map.of(), body);
  }

  public static AwsReply error(AwsRequest to, int status, String code) {
    String error = "<Error><Code>" + code + "</Code><Message>request 7f3a</Message></Error>";
    return switch (to.service()) {
      case "ec2" ->
          new AwsReply(status, Map.of(), "<Response><Errors>" + error + "</Errors></Response>");
      case "autoscaling", "iam", "sts" ->
          new AwsReply(status, Map.of(), "<ErrorResponse>" + error + "</ErrorResponse>");
      case "eks" ->
          new AwsReply(status, Map.of("x-amzn-ErrorType", code), "{\"message\": \"request 7f3a\"}");
      default -> new AwsReply(status, Map.of(), "{\"__type\": \"" + code + "\"}");
    };
  }

  public static AwsReply denied(AwsRequest to) {
    return switch (to.service()) {
      case "ec2" -> error(to, 403, "UnauthorizedOperation");
      case "autoscaling", "iam", "sts" -> error(to, 403, "AccessDenied");
      case "eks" -> error(to, 403, "AccessDeniedException");
      default -> error(to, 400, "AccessDeniedException");
    };
  }

  /** An EKS listing of JSON items, one to a page, so that every listing has to be paged. */
  public static AwsReply page(AwsRequest to, String field, String... items) {
    int index =
        to.parameter("nextToken").isEmpty() ? 0 : Integer.parseInt(to.parameter("nextToken"));
    String next = index + 1 < items.length ? ", \"nextToken\": \"" + (index + 1) + "\"" : "";
    return ok(
        "{\"" + field + "\": [" + (index < items.length ? items[index] : "") + "]" + next + "}");
  }

  public static AwsReply caller(String account) {
    return ok(
        """
        <GetCallerIdentityResponse><GetCallerIdentityResult>
          <Account>%1$s</Account><Arn>arn:aws:sts::%1$s:assumed-role/preflight/ci</Arn>
        </GetCallerIdentityResult></GetCallerIdentityResponse>
        """
            .formatted(account));
  }
}
