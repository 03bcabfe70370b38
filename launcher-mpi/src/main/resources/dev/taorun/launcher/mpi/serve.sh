# The command of every rank above 0. It runs what relay.sh sends, with the job's variables and in
# the job's folder.

answer() {
  local id=$1 command
  IFS= read -r -d '' command <&3 && open_streams 0 "$id" || return
  # The command gets real pipes, since a socket cannot be opened again as /dev/stderr.
  /bin/bash --norc -c -- "$command" <&4 > >(exec tee >&5 3>&-) 2> >(exec tee >&6 3>&-) 3>&- 4>&- 5>&- 6>&-
  echo $? >&3
}

echo "taorun: this node runs what rank 0 starts on it, and that output is in rank 0's log"
while :; do
  if open_pipe 3 0 call && read -r id <&3; then answer "$id" & else sleep 0.2; fi
  exec 3>&-
done 2>/dev/null
