package proc

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// guardScript reads lists of process groups, and ends the last list when its input closes.
const guardScript = `while read -r line; do groups=$line; done
[ -z "$groups" ] || { kill -s TERM -- $groups; sleep 0.2; kill -s KILL -- $groups; }`

// guard is a shell that outlives a SIGKILL of this process. Without it an orphaned
// compiler could write its old object over that of the next build.
var guard struct {
	sync.Mutex
	shell  *exec.Cmd
	input  io.WriteCloser
	groups map[int]bool
}

// guarded puts a process group in the guard's care until release is called.
func guarded(group int) (release func()) {
	tellGuard(func() { guard.groups[group] = true })
	return func() { tellGuard(func() { delete(guard.groups, group) }) }
}

func tellGuard(change func()) {
	guard.Lock()
	defer guard.Unlock()
	if guard.shell == nil {
		guard.shell, guard.groups = exec.CommandContext(context.Background(), "/bin/sh", "-c", guardScript), map[int]bool{}
		guard.shell.Dir, guard.shell.SysProcAttr = "/", &syscall.SysProcAttr{Setpgid: true}
		guard.input, _ = guard.shell.StdinPipe()
		_ = guard.shell.Start() // builds work without it
	}
	change()
	var line []byte
	for group := range guard.groups {
		line = fmt.Appendf(line, " -%d", group)
	}
	if guard.input != nil {
		_, _ = guard.input.Write(append(line, '\n'))
	}
}

// Close waits for the guard to end. A program calls it when it has run its last command.
func Close() {
	guard.Lock()
	defer guard.Unlock()
	if guard.input != nil {
		_ = guard.input.Close()
		_ = guard.shell.Wait()
	}
	guard.shell, guard.input = nil, nil
}
