version: 1
id: custom-production-roll-width
severity: blocker
each: nodeGroup
when: >
  has(cluster.tags.environment) && cluster.tags.environment == "production"
  && group.operation == "roll"
  && group.nodesAtOnce > 1
  && group.nodesAtOnce * 100 > group.nodes * 20
message: >
  "{{ group.name }}" rolls {{ group.nodesAtOnce }} of its {{ group.nodes }} nodes at once;
  production allows 20%.
fix: lower the group's unavailable or surge setting to 20% in an earlier apply
