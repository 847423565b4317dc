package node

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"leasehold.dev/leasehold/test/controlplane"
)

// kubeletSysctls are the machine-wide settings that a kubelet insists on. It is shown files that already hold them.
var kubeletSysctls = map[string]string{
	"/proc/sys/vm/overcommit_memory":      "1",
	"/proc/sys/vm/panic_on_oom":           "0",
	"/proc/sys/kernel/panic":              "10",
	"/proc/sys/kernel/panic_on_oops":      "1",
	"/proc/sys/kernel/keys/root_maxkeys":  "1000000",
	"/proc/sys/kernel/keys/root_maxbytes": "25000000",
}

// privateFolders are where the kubelet, containerd and the CNI plugins write. Some of their paths cannot be configured.
var privateFolders = []string{"/run", "/var/lib", "/var/log"}

// protectMachine arranges the new namespaces so that nothing in them can change the machine's sysctls, cgroups or folders.
func protectMachine() error {
	if os.Getpid() != 1 {
		return fmt.Errorf("%s is set outside the namespaces that it is meant for; unset it", stageEnv)
	}
	// The order matters: until the first step is done, a mount would appear on the machine too.
	for _, step := range []func() error{detachMounts, hideFolders, freezeKernelSettings, shadowFiles, shareMounts, nameHost, controlplane.RaiseLoopback} {
		if err := step(); err != nil {
			return fmt.Errorf("cannot protect the machine from a kubelet: %w", err)
		}
	}
	return nil
}

func mount(source, target, kind string, flags uintptr) error {
	if err := unix.Mount(source, target, kind, flags, ""); err != nil {
		return fmt.Errorf("cannot mount %s: %w", target, err)
	}
	return nil
}

func detachMounts() error {
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE); err != nil {
		return err
	}
	return mount("proc", "/proc", "proc", 0)
}

// shareMounts lets the kubelet's mounts reach its containers. They cannot reach the machine, from which these were detached.
func shareMounts() error {
	return mount("", "/", "", unix.MS_REC|unix.MS_SHARED)
}

func nameHost() error {
	return unix.Sethostname([]byte(Name))
}

func hideFolders() error {
	checkout, err := os.Getwd()
	if err != nil {
		return err
	}
	for _, folder := range privateFolders {
		for _, needed := range []string{checkout, os.TempDir()} {
			if strings.HasPrefix(needed, folder+"/") {
				return fmt.Errorf("the node hides %s, so move %s out of it", folder, needed)
			}
		}
		if err := mount("tmpfs", folder, "tmpfs", 0); err != nil {
			return err
		}
	}
	return os.Mkdir(stateFolder, 0o755)
}

// freezeKernelSettings makes the sysctls read-only, apart from the network's, which belong to the namespace. It does
// the same to /sys and every mount under it, which covers the one hierarchy of cgroup v2 and the many of v1.
func freezeKernelSettings() error {
	if err := mount("/proc/sys", "/proc/sys", "", unix.MS_BIND); err != nil {
		return err
	}
	if err := mount("/proc/sys/net", "/proc/sys/net", "", unix.MS_BIND); err != nil {
		return err
	}
	readOnly := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	err := errors.Join(unix.MountSetattr(unix.AT_FDCWD, "/proc/sys", 0, readOnly), unix.MountSetattr(unix.AT_FDCWD, "/sys", unix.AT_RECURSIVE, readOnly))
	if err != nil {
		return fmt.Errorf("cannot make the sysctls and cgroups read-only, which needs Linux 5.12: %w", err)
	}
	return nil
}

func shadowFiles() error {
	for path, value := range kubeletSysctls {
		if err := shadow(path, value); err != nil {
			return err
		}
	}
	// With no name server, a look-up fails at once. Where this file is a link into /run, it has already gone.
	if err := shadow("/etc/resolv.conf", ""); err != nil && !errors.Is(err, unix.ENOENT) {
		return err
	}
	return shadow(hostsFile, "127.0.0.1 localhost "+Name)
}

// shadow covers a file with a private one that holds a line of text.
func shadow(path, line string) error {
	private := filepath.Join(stateFolder, "shadow-"+filepath.Base(path))
	if err := os.WriteFile(private, []byte(line+"\n"), 0o644); err != nil {
		return err
	}
	return mount(private, path, "", unix.MS_BIND)
}

// checkProtection asks the kernel whether protectMachine's work is in force, so that no mistake lets a kubelet start without it.
func checkProtection() error {
	cgroups, err := cgroupMounts()
	problems := []error{err, checkNoWayOut()}
	for _, path := range append(cgroups, "/sys", "/proc/sys/kernel") {
		var fs unix.Statfs_t
		if unix.Statfs(path, &fs) != nil || fs.Flags&unix.ST_RDONLY == 0 {
			problems = append(problems, fmt.Errorf("%s is not read-only", path))
		}
	}
	private := append([]string{hostsFile}, privateFolders...)
	for path := range kubeletSysctls {
		private = append(private, path)
	}
	for _, path := range private {
		var fs unix.Statfs_t
		if unix.Statfs(path, &fs) != nil || fs.Type != unix.TMPFS_MAGIC {
			problems = append(problems, fmt.Errorf("%s is the machine's own", path))
		}
	}
	return errors.Join(problems...)
}

// checkNoWayOut returns an error if any interface but loopback is up. Every interface that is added later leads to a pod or a host of the tests' own.
func checkNoWayOut() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the interface %s may lead out of the tests' network", i.Name)
		}
	}
	return err
}

func cgroupMounts() ([]string, error) {
	table, err := os.ReadFile("/proc/self/mounts")
	var paths []string
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		if fields[2] == "cgroup" || fields[2] == "cgroup2" {
			paths = append(paths, fields[1])
		}
	}
	return paths, err
}
