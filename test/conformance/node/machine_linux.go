package node

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A machine holds what an unconfined node would change, by path. The value is a file's text, or a folder's list of entries.
// It leaves out whatever else the machine has, which other programs may change at any time.
type machine map[string]string

// nodeTraces are patterns for the other settings, cgroups and folders that a kubelet, containerd and the CNI plugins write.
var nodeTraces = []string{
	"/proc/sys/kernel/hostname", "/proc/sys/net/ipv4/ip_forward", "/proc/sys/net/ipv4/icmp_ratemask", hostsFile,
	"/sys/fs/cgroup/kube*", "/sys/fs/cgroup/*/kube*", "/sys/fs/cgroup/k8s.io", "/sys/fs/cgroup/*/k8s.io",
	"/var/lib/kubelet", "/var/lib/containerd", "/var/lib/cni", "/var/log/containers", "/opt/containerd", "/etc/cni", "/usr/libexec/kubernetes",
	"/run/containerd", networksFolder + "/host*", stateFolder,
}

func readMachine() machine {
	return readPaths(slices.AppendSeq(slices.Clone(nodeTraces), maps.Keys(kubeletSysctls)))
}

func readPaths(patterns []string) machine {
	m := machine{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern) // Only a malformed pattern fails.
		for _, path := range paths {
			// A path is a file or a folder, so one of these fails and adds nothing.
			text, _ := os.ReadFile(path)
			entries, _ := os.ReadDir(path)
			m[path] = fmt.Sprintf("%q %v", strings.TrimSpace(string(text)), entries)
		}
	}
	return m
}

// changesTo describes each difference from a later reading.
func (m machine) changesTo(later machine) []string {
	var changes []string
	for path, was := range m {
		if _, exists := later[path]; !exists {
			changes = append(changes, path+" has gone")
		} else if later[path] != was {
			changes = append(changes, fmt.Sprintf("%s held %s, and holds %s", path, was, later[path]))
		}
	}
	for path := range later {
		if _, existed := m[path]; !existed {
			changes = append(changes, path+" is new")
		}
	}
	slices.Sort(changes)
	return changes
}
