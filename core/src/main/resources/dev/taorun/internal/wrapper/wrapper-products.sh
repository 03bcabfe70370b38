# For actions: checks that the command wrote its product, and keeps what it wrote beside it.
# Products.java writes the calls.

# FOLDER NAME STEM ENDING. An export in parts adds to the stem, as in model_text.onnx.
_taorun_has_product() {
  local _taorun_entry
  [[ -s $1/$2 ]] && return 0
  for _taorun_entry in "$1/$3"[._]*"$4"; do
    [[ -f $_taorun_entry && -s $_taorun_entry ]] && return 0
  done
  return 1
}

# FOLDER
_taorun_has_file() {
  local _taorun_entry
  for _taorun_entry in "$1"/*; do [[ -f $_taorun_entry ]] && return 0; done
  return 1
}

# TEST FOLDER ARGUMENT...: whether the test passes for the folder, or for one below it.
_taorun_anywhere() {
  local _taorun_entry
  "$@" && return 0
  for _taorun_entry in "$2"/*; do
    [[ -d $_taorun_entry && ! -L $_taorun_entry ]] &&
      _taorun_anywhere "$1" "$_taorun_entry" "${@:3}" && return 0
  done
  return 1
}

# PATH: whether it is there, and is not stored as an output of its own.
_taorun_is_stray() {
  local _taorun_output
  for _taorun_output in "${_taorun_outputs[@]}"; do [[ $1 == "$_taorun_output" ]] && return 1; done
  [[ -e $1 ]]
}

# FOLDER STEM: sets how the paths begin that belong to the product. A folder that is in use may be a
# shared volume, where only what is named after the product is the command's.
_taorun_look_beside() {
  local _taorun_entry
  _taorun_beside=$1/
  for _taorun_entry in "$1"/*; do
    _taorun_is_stray "$_taorun_entry" && _taorun_beside=$1/$2 && return 0
  done
}

# PATH FOLDER
_taorun_keep() {
  local _taorun_kept=$2/${1##*/}
  {
    rm -rf "$_taorun_kept" &&
      { { [[ -f $1 && ! -L $1 ]] && ln "$1" "$_taorun_kept" 2>/dev/null; } || cp -pRH "$1" "$_taorun_kept"; }
  } 2>&1 || _taorun_fail 74 UploadFailed "$1 could not be copied for the runner"
}

# PRODUCT FOLDER. The product joins its companions, since a model finds its weights by their names.
_taorun_gather() {
  local _taorun_entry _taorun_found=
  for _taorun_entry in "$_taorun_beside"*; do
    _taorun_is_stray "$_taorun_entry" && _taorun_keep "$_taorun_entry" "$2" && _taorun_found=1
  done
  [[ $_taorun_found && -e $1 ]] && _taorun_keep "$1" "$2"
}
