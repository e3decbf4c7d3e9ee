package cache

import (
	"io/fs"
	"os"
	"sync/atomic"
	"time"
)

var observer atomic.Pointer[func(path string, stat Stat)]

// Observe tells see of each StatOf in this process, from any goroutine, while work runs.
// Whatever a build takes to be unchanged it has asked StatOf about, so this is the one
// place at which to learn all that such a verdict rests on.
func Observe(see func(path string, stat Stat), work func()) {
	observer.Store(&see)
	defer observer.Store(nil)
	work()
}

func observed(path string, stat Stat) Stat {
	if see := observer.Load(); see != nil {
		(*see)(path, stat)
	}
	return stat
}

// DirFS is os.DirFS, with its listings and lookups shown to Observe.
func DirFS(dir string) fs.FS { return observedFS{os.DirFS(dir), dir} }

type observedFS struct {
	fs.FS
	dir string
}

func (o observedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	o.show(name)
	return fs.ReadDir(o.FS, name)
}

func (o observedFS) Stat(name string) (fs.FileInfo, error) {
	o.show(name)
	return fs.Stat(o.FS, name)
}

func (o observedFS) show(name string) {
	if observer.Load() != nil {
		StatOf(o.dir + "/" + name)
	}
}

// Settled reports whether any change to the file from now on will change its Stat.
func (s Stat) Settled() bool { return s.olderThan(time.Now()) }
