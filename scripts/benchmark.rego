# Five simple checks on a plan: the yardstick that conftest is timed with.
package main

changes(kind) := [change | some change in input.resource_changes; change.type == kind]

deny contains sprintf("%s is destroyed", [cluster.address]) if {
	some cluster in changes("aws_eks_cluster")
	"delete" in cluster.change.actions
}

deny contains sprintf("%s is destroyed", [group.address]) if {
	some group in changes("aws_eks_node_group")
	"delete" in group.change.actions
}

deny contains sprintf("%s has a public endpoint", [cluster.address]) if {
	some cluster in changes("aws_eks_cluster")
	cluster.change.after.vpc_config[_].endpoint_public_access
}

deny contains sprintf("%s overwrites edits", [addon.address]) if {
	some addon in changes("aws_eks_addon")
	addon.change.after.resolve_conflicts_on_update == "OVERWRITE"
}

deny contains sprintf("%s is open to the world", [rule.address]) if {
	some rule in changes("aws_security_group_rule")
	rule.change.after.cidr_blocks[_] == "0.0.0.0/0"
}
