version: 1
id: custom-endpoint-open-to-all
severity: blocker
each: resource
types: [aws_eks_cluster]
when: >
  resource.action != "delete"
  && "vpc_config" in resource.changed
  && resource.after.vpc_config[0].endpoint_public_access
  && "0.0.0.0/0" in resource.after.vpc_config[0].public_access_cidrs
message: The API server of "{{ resource.after.name }}" will be open to the whole internet.
fix: list the office and CI ranges in public_access_cidrs
attribute: vpc_config.public_access_cidrs
