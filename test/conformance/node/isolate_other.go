//go:build !linux

package node

import "errors"

var errNotLinux = errors.New("a kubelet needs Linux")

func isolate() error { return errNotLinux }

func inNetwork(string, func() error) error { return errNotLinux }
