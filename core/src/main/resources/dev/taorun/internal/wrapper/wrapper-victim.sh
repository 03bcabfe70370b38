# For jobs on several nodes whose logs vanish with their ranks. When one rank fails, the platform
# removes the others. Victims of a failure often exit before the rank that caused it, whose log
# would then be lost. So a rank whose last lines only blame a peer waits for the culprit to go first.
# Wrapper.java sets the three patterns.

# Reads all of the command's output, and answers with a signal.
_taorun_judge() {
  _taorun_end=$(tail -n 200)
  if printf '%s\n' "$_taorun_end" | grep -qiE "$_taorun_secondary" &&
    ! printf '%s\n' "$_taorun_end" | grep -viE "$_taorun_secondary|$_taorun_noise" | grep -qE "$_taorun_exception"; then
    kill -PROF $$
  else
    kill -XFSZ $$
  fi
}

_taorun_before_command() {
  for _taorun_tool in tee tail grep; do command -v "$_taorun_tool" >/dev/null || return; done
  trap '_taorun_verdict=victim' PROF
  trap '_taorun_verdict=other' XFSZ
  _taorun_verdict=open
  exec 9>&1 > >(trap '' TERM INT; tee >(_taorun_judge >/dev/null 9>&-))
}

_taorun_after_command() {
  [[ $_taorun_verdict ]] || return
  exec >&9 9>&-
  trap '_taorun_cause=${_taorun_cause:-signal}' TERM INT
  # The wait is limited, since a process that left the command's group may hold the pipe for ever.
  _taorun_patience=500
  while [[ $_taorun_verdict == open ]] && ((_taorun_patience-- > 0)); do _taorun_pause 0.01; done
  _taorun_patience=300
  while [[ $_taorun_verdict == victim && $_taorun_code != 0 && -z $_taorun_cause ]] && ((_taorun_patience-- > 0)); do
    _taorun_pause 0.1
  done
}
