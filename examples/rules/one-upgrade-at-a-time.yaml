version: 1
id: custom-one-upgrade-at-a-time
severity: warning
each: cluster
when: >
  cluster.action == "update"
  && cluster.versionBefore != cluster.versionAfter
  && clusters.exists(other,
       other.address != cluster.address
       && other.action == "update"
       && other.versionBefore != other.versionAfter)
message: >
  "{{ cluster.name }}" moves to {{ cluster.versionAfter }} in the same apply as another cluster.
fix: upgrade one cluster, watch it for a day, then upgrade the next
