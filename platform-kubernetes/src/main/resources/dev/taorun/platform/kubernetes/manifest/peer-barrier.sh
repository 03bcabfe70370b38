# Waits until DNS lists every rank. It never looks up rank 0's own name, because a look-up that
# comes too early is cached as "no such name" for 30 s, which would delay every rank.
#
# CoreDNS answers a query for any named port of a headless Service with the addresses of all its
# pods, and accepts the port and protocol labels with or without their underscores. So each port
# has four names, which are cached separately. The name is chosen by the clock, so that all ranks
# share one fresh cache entry and no name is reused within 32 s.
# HeadlessService.java sets service, ports and nodes.
type getent >/dev/null || return
marks=(_ '') seen=' ' count=0 tick=0 began=$SECONDS
while :; do
  if [[ $EPOCHREALTIME ]]; then tick=$((${EPOCHREALTIME/[.,]/} / 250000)); else tick=$((tick + 1)); fi
  for word in $(getent ahosts "${marks[tick / ports % 2]}p$((tick % ports)).${marks[tick / ports / 2 % 2]}tcp.$service"); do
    # Addresses are remembered, because a rank that has ended leaves the list.
    [[ $word == [0-9]* || $word == *:* ]] && [[ $seen != *" $word "* ]] && seen+="$word " && count=$((count + 1))
  done
  ((count < nodes)) || return
  # If even this rank is not listed after 20 s, the server is not CoreDNS, so use plain look-ups.
  ((count > 0 || SECONDS - began < 20)) || return
  _taorun_pause 0.25
done
