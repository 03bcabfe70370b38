# Waits until DNS has shown every rank, without once asking for rank 0's own name: a look-up that
# comes too early is cached as "no such name" for 30 s, for every rank.
#
# CoreDNS answers a query for any named port of a headless Service with the addresses of all its
# pods, and takes each label with or without its underscore. That makes four cache entries a port.
# The clock picks the entry, so all ranks share a fresh one, and none is reused within 32 s.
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
  # Not even this rank's own address: it is another DNS server, and plain look-ups must do.
  ((count > 0 || SECONDS - began < 20)) || return
  _taorun_pause 0.25
done
