# Waits until DNS lists every rank. It avoids looking up a rank's own name, because CoreDNS caches a
# look-up that comes too early as "no such name" for 30 s, which would delay every rank.
#
# CoreDNS answers a query for any named port of a headless Service with the addresses of all its
# pods, and accepts the port and protocol labels with or without their underscores. So each port
# has four names, which are cached separately. The name is chosen by the clock, so that all ranks
# share one fresh cache entry and no name is reused within 32 s.
#
# Other servers answer such a query with nothing or, like kube-dns, with one pod's address. They
# show that by knowing the Service while its ports' names keep failing. The ranks' names are then
# looked up after all, each only until it resolves, and rank 0's last.
# HeadlessService.java sets service, ports and nodes.
type getent >/dev/null || return
marks=(_ '') seen=' ' count=0 tick=0 began=$SECONDS known='' misses=0 unresolved=$nodes

# NAME: counts its addresses, and fails if it has none. They are remembered, because a rank that has
# ended leaves the list.
count_addresses() {
  answer=$(getent ahosts "$1") || return
  for word in $answer; do
    [[ $word == [0-9]* || $word == *:* ]] && [[ $seen != *" $word "* ]] && seen+="$word " && count=$((count + 1))
  done
  return 0
}

while :; do
  if [[ $EPOCHREALTIME ]]; then tick=$((${EPOCHREALTIME/[.,]/} / 250000)); else tick=$((tick + 1)); fi
  if ! count_addresses "${marks[tick % 2]}p$((tick / 4 % ports)).${marks[tick / 2 % 2]}tcp.$service"; then
    if [[ $known ]]; then misses=$((misses + 1)); elif count_addresses "$service"; then known=1; fi
  fi
  ((count < nodes)) || return
  # The Service's own name may have been cached as missing, so 20 s without an answer count too.
  ((count > 0 || SECONDS - began < 20)) || misses=4
  if ((misses >= 4)); then
    while getent ahosts "$service-$((unresolved - 1)).$service" >/dev/null; do
      ((--unresolved > 0)) || return
    done
  fi
  _taorun_pause 0.25
done
