package model

import (
	"regexp"
	"strings"
)

const (
	dockerHub = "docker.io"

	registryPattern = `[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]{1,5})?`
	pathPattern     = `(/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)`
	tagPattern      = `:\w[\w.-]{0,127}`
	digestPattern   = `@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})`
)

var (
	// registryName matches what a container runtime takes for a registry, and not for an account on Docker Hub.
	registryName = regexp.MustCompile(`^(localhost|.*[.:].*)$`)
	// bareRegistry matches a prefix with no slash that is a registry, and not an image with a tag such as nginx:1.27.
	bareRegistry = regexp.MustCompile(`^(localhost|[^:@]*\.[^:@]*)(:[0-9]+)?$`)
	fullPrefix   = regexp.MustCompile(`^` + registryPattern + `(` + pathPattern + `*/|` + pathPattern + `+(` + tagPattern + `)?(` + digestPattern + `)?)$`)
	tagAndDigest = regexp.MustCompile(tagPattern + `@`)
)

// FullImagePrefix writes an image prefix or reference as a container runtime reads it: with its registry, and without a
// tag that a digest overrides. It returns false if no image could have that prefix. The policy leasehold-tenant-images
// writes each pod's images in the same way.
func FullImagePrefix(prefix string) (string, bool) {
	registry, path, hasSlash := strings.Cut(prefix, "/")
	switch {
	case !hasSlash && bareRegistry.MatchString(prefix):
	case !hasSlash || !registryName.MatchString(registry):
		registry, path = dockerHub, prefix
	}
	if registry == "index."+dockerHub {
		registry = dockerHub
	}
	if registry == dockerHub && path != "" && !strings.Contains(path, "/") {
		path = "library/" + path
	}
	full := registry + "/" + path
	return tagAndDigest.ReplaceAllString(full, "@"), prefix != "" && fullPrefix.MatchString(full)
}

// ImagePrefixCovers reports whether a prefix allows every image that another does. Both are in full.
func ImagePrefixCovers(prefix, other string) bool {
	rest, ok := strings.CutPrefix(other, prefix)
	return ok && (rest == "" || strings.HasSuffix(prefix, "/") || strings.ContainsAny(rest[:1], "/:@"))
}

// PlatformImages returns the images that Leasehold runs in the tenant's namespace, in full. Admission allows exactly these beside the Team's.
func (t *Tenant) PlatformImages() []string {
	var images []string
	for _, image := range t.VClusterImages() {
		full, _ := FullImagePrefix(image) // A malformed one cannot be pulled, whatever admission says.
		images = append(images, full)
	}
	return images
}
