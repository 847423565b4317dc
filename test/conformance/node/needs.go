package node

import (
	"errors"
	"os/exec"
	"path/filepath"
	"testing"

	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/testenv"
)

// errIsolation says why this program may not start a node.
var errIsolation = errors.New("TestMain has not called node.Isolate")

// Isolate moves this program into network, mount, PID, IPC and UTS namespaces of its own, where the machine's sysctls
// and cgroups are read-only and no route leads out. Call it first in TestMain, in place of controlplane.Isolate.
//
// However the tests end, every process, mount and packet filter ends with them, and their temporary folder is removed.
// A failure keeps the logs. The program also fails if what a node would change on the machine is not as it was before.
// If the system does not allow all this, the program goes on where it is, and Need says why.
func Isolate() {
	errIsolation = isolate()
}

// Programs holds the paths of what a node runs.
type Programs struct {
	root, kubelet, scheduler, router, plugins string
}

// Need finds the node's programs. It skips the test if the system cannot run a node.
func Need(tb testing.TB) Programs {
	tb.Helper()
	if errIsolation != nil {
		testenv.Missing(tb, "namespaces to run a node in ("+errIsolation.Error()+")", "run the tests as root on Linux")
	}
	const (
		fromSystem = "install the packages that test/tools/node.mk lists"
		fromMake   = "run `make node-programs`"
	)
	find := func(name, remedy string, look func(string) (string, error)) string {
		path, err := look(name)
		if err != nil {
			testenv.Missing(tb, name, remedy)
		}
		return path
	}
	for _, name := range []string{"containerd", "ctr", "runc", "iptables", "ipset", "ip"} {
		find(name, fromSystem, exec.LookPath)
	}
	root := testenv.Root(tb)
	return Programs{
		root:      root,
		kubelet:   find("kubelet", fromMake, controlplane.Asset),
		scheduler: find("kube-scheduler", fromMake, controlplane.Asset),
		router:    find(filepath.Join(root, ".cache", "bin", "kube-router"), fromMake, exec.LookPath),
		plugins:   filepath.Dir(find("ptp", fromSystem, findPlugin)),
	}
}

// findPlugin looks for a CNI plugin in Debian's folder, Fedora's, and the one that the plugins' own releases use.
func findPlugin(name string) (path string, err error) {
	for _, folder := range []string{"/usr/lib/cni", "/usr/libexec/cni", "/opt/cni/bin"} {
		path, err = exec.LookPath(filepath.Join(folder, name))
		if err == nil {
			break
		}
	}
	return path, err
}
