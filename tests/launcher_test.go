package tests

import (
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"extbuild/internal/testenv"
)

// serve starts a server on a free port of the loopback address, and returns how to end it.
func serve(t *testing.T, p *testenv.Project, program string, args ...string) (port string, stop func()) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	_ = listener.Close()
	server := p.Command(testenv.Need(t, program), append(args, "--port", port)...)
	server.Stderr, server.SysProcAttr = logFile(t, p.Path(program+".log")), &syscall.SysProcAttr{Setpgid: true}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL)
		_ = server.Wait()
	})
	t.Cleanup(stop)
	eventually(t, program+" listens", func() bool {
		connection, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && connection.Close() == nil
	})
	return port, stop
}

func logFile(t *testing.T, path string) *os.File {
	t.Helper()
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestCompilesGoToDistccd(t *testing.T) {
	t.Parallel()
	p := valueProject(t)
	p.OwnCache()
	port, stop := serve(t, p, "distccd", "--daemon", "--no-detach", "--log-stderr", "--jobs", "2", "--listen", "127.0.0.1", "--allow", "127.0.0.1")
	p.Env = append(p.Env, "DISTCC_HOSTS=127.0.0.1:"+port, "DISTCC_DIR="+t.TempDir())
	p.Write("extbuild.toml", "launcher = 'distcc'\n"+p.Read("extbuild.toml"))
	p.Run("extbuild", "build")
	eventually(t, "the server counts both compiles", func() bool { return strings.Count(p.Read("distccd.log"), "COMPILE_OK") == 2 })
	expectValue(p, 1)

	stop()
	setValue(p, 2)
	if first := p.Run("extbuild", "build"); !strings.Contains(first.Stderr, "distcc[") {
		t.Errorf("nothing told of the dead server:\n%s", first.Stderr)
	}
	expectValue(p, 2)
	if second := p.Run("extbuild", "build"); strings.Contains(second.Stderr, "distcc") {
		t.Errorf("the launcher's message was kept as if it were about the code:\n%s", second.Stderr)
	}
}

func TestMachinesShareThroughCcacheAndRedis(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ccache")
	port, stop := serve(t, testenv.NewProject(t, ""), "redis-server", "--bind", "127.0.0.1", "--save", "")
	// build is a first build on a machine of its own, and returns it with the counters of its ccache.
	build := func() (*testenv.Project, string) {
		p := valueProject(t)
		p.OwnCache()
		p.Env = append(p.Env, "CC=ccache cc", "CCACHE_DIR="+t.TempDir(), "CCACHE_REMOTE_STORAGE=redis://127.0.0.1:"+port+"|connect-timeout=5000")
		p.Run("extbuild", "build")
		expectValue(p, 1)
		return p, p.Run("ccache", "--print-stats").Stdout
	}
	for _, want := range []string{"\ncache_miss\t2\n", "\nremote_storage_hit\t2\n"} {
		if _, counters := build(); !strings.Contains(counters, want) {
			t.Errorf("want %q among:\n%s", want, counters)
		}
	}
	stop()
	p, counters := build()
	if strings.Contains(counters, "\nremote_storage_error\t0\n") {
		t.Errorf("the server was not missed:\n%s", counters)
	}

	// A launcher that fails by itself costs only time too, and none is part of a key.
	setValue(p, 2)
	p.Env = append(p.Env, "CC=", "EXTBUILD_LAUNCHER=false")
	if said := p.Run("extbuild", "build").Stderr; !strings.Contains(said, "so the compiler ran without it") || strings.Contains(said, "compile m.c") {
		t.Errorf("got:\n%s", said)
	}
	expectValue(p, 2)
}
