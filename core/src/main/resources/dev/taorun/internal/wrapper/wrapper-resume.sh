# For actions that train: points the spec to the checkpoint that the runner has found, if it has.

# FOUND SHIPPED_SPEC MARK WRITABLE_SPEC. FOUND holds the path, quoted for any format of spec.
_taorun_resume_spec() {
  local _taorun_checkpoint _taorun_spec
  [[ -e $1 ]] || return 0
  _taorun_checkpoint=$(<"$1") && _taorun_spec=$(<"$2") || return
  _taorun_spec=${_taorun_spec//"$3"/"$_taorun_checkpoint"}
  printf '%s\n' "$_taorun_spec" >"$4"
}
