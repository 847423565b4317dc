package model

import (
	"strings"
	"testing"
)

func TestAnImagePrefixIsWrittenAsARuntimeReadsIt(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for prefix, want := range map[string]string{
		"shop/": "docker.io/shop/", "shop/web": "docker.io/shop/web", "index.docker.io/shop/": "docker.io/shop/", "docker.io": "docker.io/",
		"nginx": "docker.io/library/nginx", "docker.io/nginx": "docker.io/library/nginx", "nginx:1.27": "docker.io/library/nginx:1.27",
		"nginx:1.27" + digest: "docker.io/library/nginx" + digest, "localhost:5000": "localhost:5000/", "localhost:5000/web" + digest: "localhost:5000/web" + digest,
		"registry.example.org": "registry.example.org/", "registry.example.org/a/b_c/": "registry.example.org/a/b_c/",
	} {
		if got, ok := FullImagePrefix(prefix); !ok || got != want {
			t.Errorf("%q: want %q, got %q and %t", prefix, want, got, ok)
		}
	}
	for _, prefix := range []string{
		"", "/", "*", "shop/*", "*.example.org/", "https://registry.example.org/", "Shop/", "shop//", "shop/../", "shop-", "shop/web:", "nginx@sha256:1",
		"shop/,other/", "shop/ ", "shop/\n",
	} {
		if got, ok := FullImagePrefix(prefix); ok {
			t.Errorf("%q is accepted as %q", prefix, got)
		}
	}
}

func TestAnImagePrefixCoversOnlyWholeParts(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"r.org/", "r.org/shop/"}: true, {"r.org/shop", "r.org/shop"}: true, {"r.org/shop", "r.org/shop/"}: true, {"r.org/shop", "r.org/shop:1"}: true,
		{"r.org/shop", "r.org/shop-admin/"}: false, {"r.org/shop/", "r.org/shop"}: false, {"r.org/shop:1", "r.org/shop:12"}: false,
	} {
		if got := ImagePrefixCovers(pair[0], pair[1]); got != want {
			t.Errorf("%q: want %t, got %t", pair, want, got)
		}
	}
}
