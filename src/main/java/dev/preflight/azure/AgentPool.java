package dev.preflight.azure;

import com.fasterxml.jackson.annotation.JsonAlias;
import java.util.Optional;

/**
 * A node pool as it runs now, which an autoscaler or an automatic upgrade may have changed since
 * Terraform last looked.
 *
 * @param provisioningState Succeeded, or the operation that is under way or has failed
 */
public record AgentPool(
    String name,
    Optional<Integer> count,
    Optional<Integer> maxPods,
    Optional<String> vmSize,
    Optional<String> mode,
    @JsonAlias("currentOrchestratorVersion") Optional<String> version,
    @JsonAlias("vnetSubnetID") Optional<String> subnetId,
    @JsonAlias("podSubnetID") Optional<String> podSubnetId,
    @JsonAlias("podIPAllocationMode") Optional<String> podIpAllocationMode,
    Optional<String> maxSurge,
    Optional<String> provisioningState,
    Optional<String> maxUnavailable,
    Optional<Integer> drainTimeoutInMinutes,
    Optional<Integer> nodeSoakDurationInMinutes,
    Optional<String> scaleSetPriority) {}
