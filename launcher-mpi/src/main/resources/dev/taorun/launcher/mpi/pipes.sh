# One remote command uses four of the runners' pipes. The first is named "call", and carries an id
# and the command one way, and the exit code back. The others are named ID.in, ID.out and ID.err.
# They are copied by tee. BusyBox's cat has the kernel copy, which locks the target pipe while it
# waits for the socket, and so blocks every other writer, such as mpirun.

# DESCRIPTOR RANK NAME
open_pipe() {
  local port token
  read -r port token <"$TAORUN_PIPES" && eval "exec $1<>/dev/tcp/127.0.0.1/$((port))" && echo "$token $2 $3" >&"$1"
}

# RANK ID: opens a command's streams as the descriptors 4, 5 and 6.
open_streams() {
  open_pipe 4 "$1" "$2.in" && open_pipe 5 "$1" "$2.out" && open_pipe 6 "$1" "$2.err"
}
