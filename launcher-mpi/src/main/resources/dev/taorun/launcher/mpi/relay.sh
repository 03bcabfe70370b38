# Usage: HOST WORD...
# Runs a command on a node of the job. Like ssh, it joins the words and gives them to a shell, and
# exits 255 for a failure of its own. A command may hold secrets, so no message shows it.

fail() {
  echo "taorun: cannot run a command on $host: $1" >&2
  exit 255
}

host=$1 index=0 rank=
shift
while read -r address <&3; do
  if [[ $address == "$host" ]]; then
    ((index == TAORUN_RANK)) && exec /bin/bash --norc -c -- "$*" 3<&-
    rank=$index
  fi
  ((index += 1))
done 3<"$TAORUN_ADDRESSES"
[[ $rank ]] || fail "it is not in the job's hostfile"
((TAORUN_RANK == 0)) || fail 'only rank 0 reaches the other nodes'

id=$$-$RANDOM-$RANDOM
{ open_pipe 3 "$rank" call && printf '%s\n%s\0' "$id" "$*" >&3 && open_streams "$rank" "$id"; } ||
  fail "this rank's runner does not answer"

trap 'kill $(jobs -p) 2>/dev/null' EXIT
tee <&0 >&4 2>/dev/null 3>&- 5>&- 6>&- &
exec 4>&-
tee <&5 3>&- &
output=$!
tee <&6 >&2 3>&- &
read -r code <&3 || fail "the connection to rank $rank was lost"
wait "$output" $!
exit "$code"
