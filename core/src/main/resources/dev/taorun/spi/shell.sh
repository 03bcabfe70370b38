# The far end of a Shell. ShellConnection.java sets token.
#
# A request is "SIZE SCRIPT", a NUL, and SIZE bytes for the script's standard input. A reply is the
# script's output, and then "EXIT_CODE ERRORS", each followed by a NUL and the token. The first reply
# answers no request, and takes up whatever the login scripts have printed.

answer() {
  if ((${1%% *} == 0)); then
    eval "${1#* }" </dev/null
  else
    head -c "${1%% *}" | {
      (eval "${1#* }")
      code=$?
      cat >/dev/null
      exit "$code"
    }
  fi
}

set +eu
printf '\0%s0 \0%s' "$token" "$token"
while IFS= read -r -d '' request; do
  { errors=$(answer "$request" 2>&1 >&3 3>&-); } 3>&1
  printf '\0%s%s %s\0%s' "$token" $? "$errors" "$token"
done
