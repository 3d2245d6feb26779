package image

import (
	"strings"

	"github.com/podtriage/podtriage/cluster"
)

// neighboursSecret returns a pull secret with which a Ready pod of the namespace runs an image of the same owner.
// It is empty if there is none.
func neighboursSecret(v *cluster.View, image imageRef) string {
	type key struct{ namespace string }
	namespace := v.Subject.Namespace
	secrets := cluster.Cached(v, key{namespace}, func(v *cluster.View) map[account]string { return secretsIn(v, namespace) })
	return secrets[accountOf(image)]
}

// account is the owner of some repositories in a registry.
type account struct{ registry, owner string }

func accountOf(image imageRef) account { return account{image.registry, ownerOf(image)} }

// secretsIn returns the first by name of the secrets that work for each account.
func secretsIn(v *cluster.View, namespace string) map[account]string {
	secrets, checked := map[account]string{}, map[*cluster.SharedSpec]bool{}
	for pod := range v.PodsIn(namespace) {
		if !pod.Ready || checked[pod.Spec] {
			continue
		}
		checked[pod.Spec] = true
		// Of several secrets, nothing tells which is for this registry.
		spec := pod.Spec.Decode()
		if len(spec.ImagePullSecrets) != 1 {
			continue
		}
		for _, container := range spec.Containers {
			of, secret := accountOf(parse(container.Image)), spec.ImagePullSecrets[0].Name
			if other, found := secrets[of]; !found || secret < other {
				secrets[of] = secret
			}
		}
	}
	return secrets
}

// ownerOf is empty for a repository at the root of its registry.
func ownerOf(image imageRef) string {
	owner, _, nested := strings.Cut(image.path, "/")
	if !nested {
		return ""
	}
	return owner
}
