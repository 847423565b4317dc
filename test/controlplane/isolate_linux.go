package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	isolatedEnv = "LEASEHOLD_NETWORK_ISOLATED"
	// exitNoLoopback is the child's exit status if it has a network namespace but may not bring loopback up in it.
	exitNoLoopback = 97
)

// Isolate moves this program into a network namespace that has only loopback. Call it before anything else.
// It is needed because Crossplane binds its metrics and health ports on every interface, and has no flag to change that.
//
// It runs the program again as a child. In the child it returns nil, and the parent exits with the child's status.
// An error means that the system does not allow this, and that the program is still on the machine's network.
func Isolate(ctx context.Context) error {
	if os.Getenv(isolatedEnv) != "" {
		if RaiseLoopback() != nil {
			os.Exit(exitNoLoopback)
		}
		return nil
	}
	if err := DownloadModules(ctx); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot find this program: %w", err)
	}
	cmd := exec.CommandContext(ctx, self, os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedEnv+"=true")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdout, os.Stderr, InNewNetwork()
	err = cmd.Run()
	if cmd.ProcessState == nil {
		return fmt.Errorf("cannot make a network namespace: %w", err)
	}
	if code := cmd.ProcessState.ExitCode(); code != exitNoLoopback {
		os.Exit(code)
	}
	return errors.New("cannot raise loopback in a new network namespace")
}

// DownloadModules downloads the Go modules and the toolchain that Publish needs, for a child that cannot reach the network.
func DownloadModules(ctx context.Context) error {
	version, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.GoVersion}}").Output()
	if err != nil {
		return fmt.Errorf("cannot read go.mod: %w", err)
	}
	download := exec.CommandContext(ctx, "go", "mod", "download")
	download.Env = append(os.Environ(), "GOTOOLCHAIN=go"+strings.TrimSpace(string(version)))
	if out, err := download.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot download modules: %w: %s", err, out)
	}
	return nil
}

// InNewNetwork returns attributes that start a child in a new network namespace. The child must call RaiseLoopback.
func InNewNetwork() *syscall.SysProcAttr {
	attributes := DiesWithParent()
	attributes.Cloneflags = syscall.CLONE_NEWNET
	if os.Geteuid() != 0 {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return attributes
}

// RaiseLoopback brings up the loopback interface, which is down in a new network namespace.
func RaiseLoopback() error {
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket))
}

// DiesWithParent returns attributes that kill a child when its parent ends, so that a test that panics or times out leaves no servers.
func DiesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
