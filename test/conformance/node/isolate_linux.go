package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"leasehold.dev/leasehold/test/controlplane"
)

// The program runs three times, one inside the other, and stageEnv tells each run which it is.
// The first makes the namespaces, the second is their init process, and the third runs the tests.
const (
	stageEnv   = "LEASEHOLD_NODE_STAGE"
	initStage  = "init"
	testsStage = "tests"

	// exitUnprotected is the init process's exit status if it could not protect the machine.
	exitUnprotected = 97

	namespaces = unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC
)

// isolate returns nil only in the third run. The first returns an error if the tests cannot be isolated, and otherwise exits with their status.
func isolate() error {
	switch os.Getenv(stageEnv) {
	case testsStage:
		return checkProtection()
	case initStage:
		os.Exit(runInit())
	}
	if os.Geteuid() != 0 {
		return errors.New("a kubelet needs root")
	}
	if err := controlplane.DownloadModules(context.Background()); err != nil {
		return err
	}
	before := readMachine()
	status, err := runInNamespaces()
	if err != nil {
		return err
	}
	for _, change := range before.changesTo(readMachine()) {
		log.Printf("The machine changed while the tests ran: %s.", change)
		status = max(status, 1)
	}
	os.Exit(status)
	return nil
}

// again returns a command that runs this program with the same arguments, at a later stage.
func again(ctx context.Context, stage string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), stageEnv+"="+stage)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

func runInNamespaces() (status int, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	temporary, err := os.MkdirTemp("", "leasehold-node-")
	if err != nil {
		return 0, err
	}
	// The kernel sends Pdeathsig when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := again(ctx, initStage)
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces, Pdeathsig: syscall.SIGKILL}
	err = cmd.Run()
	switch {
	case cmd.ProcessState == nil:
		return 0, errors.Join(fmt.Errorf("cannot make namespaces: %w", err), os.RemoveAll(temporary))
	case cmd.ProcessState.ExitCode() == exitUnprotected:
		return 0, errors.Join(errors.New("cannot protect the machine from a kubelet"), os.RemoveAll(temporary))
	case err != nil:
		keepOnlyLogs(temporary)
		return max(cmd.ProcessState.ExitCode(), 1), nil
	}
	return 0, os.RemoveAll(temporary)
}

// keepOnlyLogs removes every file in a folder but the logs, and the folder too if that leaves it empty.
func keepOnlyLogs(folder string) {
	var others []string
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // The function returns no error.
		if filepath.Ext(path) != ".log" {
			others = append(others, path)
		}
		return nil
	})
	for _, path := range slices.Backward(others) {
		_ = os.Remove(path) // This fails for the folders that hold logs.
	}
	if _, err := os.Stat(folder); err == nil {
		log.Printf("The logs of the control plane, the node and the pods are under %s.", folder)
	}
}

// runInit protects the machine, runs the tests, and reaps the processes that containerd abandons.
// When it returns, the kernel kills every process in the namespaces, and their mounts and network go with them.
func runInit() (status int) {
	if err := protectMachine(); err != nil {
		log.Print(err)
		return exitUnprotected
	}
	tests := again(context.Background(), testsStage)
	if err := tests.Start(); err != nil {
		log.Print(err)
		return 1
	}
	for {
		var outcome unix.WaitStatus
		pid, err := unix.Wait4(-1, &outcome, 0, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil, pid == tests.Process.Pid && !outcome.Exited():
			return 1
		case pid == tests.Process.Pid:
			return outcome.ExitStatus()
		}
	}
}

// inNetwork calls do on a thread that is in another network namespace. The sockets that it makes stay there.
func inNetwork(path string, do func() error) error {
	outcome := make(chan error)
	go func() {
		runtime.LockOSThread()
		home, err := os.Open("/proc/thread-self/ns/net")
		if err != nil {
			outcome <- err
			return
		}
		defer home.Close()
		err = enterNetwork(path)
		if err == nil {
			err = do()
		}
		// A thread that cannot go home stays locked, so that Go ends it.
		errHome := unix.Setns(int(home.Fd()), unix.CLONE_NEWNET)
		if errHome == nil {
			runtime.UnlockOSThread()
		}
		outcome <- errors.Join(err, errHome)
	}()
	return <-outcome
}

func enterNetwork(path string) error {
	namespace, err := os.Open(path)
	if err != nil {
		return err
	}
	defer namespace.Close()
	return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
}
