package cluster

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	core "k8s.io/api/core/v1"
)

// Setup is what a pod template gives its containers: variables, volumes and an identity. It holds no variable's value
// and no argument. Revisions that differ only in their images share one, and it never changes.
type Setup struct {
	packed packedSpec
	// Addresses are the in-cluster addresses that its variables and arguments hold.
	Addresses []Address
	// Heaps are the options in them that size a runtime's memory.
	Heaps []HeapOption
	// Listens are those that tell a server where to listen.
	Listens []Listen
	// Slips are the well-known mistakes in them.
	Slips []Slip
}

// Decode returns a spec with only the fields that trimSetup keeps. Each value and command is a digest,
// which shows that it has changed and nothing more.
func (s *Setup) Decode() *core.PodSpec { return s.packed.unpack() }

// Setup returns the setup of a pod, which for a replica is that of the template that it was made from.
// It is nil if that is out of view. A container that admission has injected may be missing from it.
func (p *Pod) Setup() *Setup {
	if p.ownSetup != nil {
		return p.ownSetup
	}
	for _, revision := range p.Owner.Children {
		madeFromIt := p.Revision != "" && strings.HasSuffix(revision.Name, p.Revision)
		if madeFromIt && revision.Controller != nil {
			return revision.Controller.Template.Setup
		}
	}
	if p.Owner.Controller == nil {
		return nil
	}
	return p.Owner.Controller.Template.Setup
}

// KeepsSetupOf reports whether compaction reads the setup from the pod itself, and not from its template.
func (c *Compactor) KeepsSetupOf(pod *core.Pod) bool {
	if !isControllerKind(controllerOf(&pod.ObjectMeta).Kind) {
		return true
	}
	// Replicas that are well need none, which keeps a large dump quick to read.
	isWell := func(status core.ContainerStatus) bool { return status.Ready && status.RestartCount == 0 }
	statuses := pod.Status.ContainerStatuses
	return c.PodSetups && (len(statuses) == 0 || slices.ContainsFunc(statuses, func(s core.ContainerStatus) bool { return !isWell(s) }))
}

func (c *Compactor) setup(full *core.PodSpec) *Setup {
	encoded := encodeSpec(new(trimSetup(full)))
	return c.setups.share(digestWithValues(encoded, full), func() *Setup {
		setup := &Setup{packed: pack(encoded)}
		for container := range Containers(full) {
			setup.Addresses = append(setup.Addresses, addressesOf(container)...)
			setup.Heaps = append(setup.Heaps, heapOptionsOf(container)...)
			setup.Listens = append(setup.Listens, listensOf(container)...)
			setup.Slips = append(setup.Slips, slipsOf(container)...)
		}
		return setup
	})
}

// digestWithValues also covers the texts that a setup's addresses and options come from. The short digests in its encoding
// tell one revision from the next, but would not tell ten thousand workloads apart.
func digestWithValues(encoded []byte, full *core.PodSpec) Digest {
	var hash maphash.Hash
	hash.SetSeed(digestSeed)
	_, _ = hash.Write(encoded) // A hash never fails.
	add := func(text string) { maphash.WriteComparable(&hash, text) }
	for c := range Containers(full) {
		for _, word := range slices.Concat(c.Command, c.Args) {
			add(word)
		}
		for _, variable := range c.Env {
			add(variable.Value)
		}
		for _, probe := range []*core.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
			if probe != nil && probe.Exec != nil {
				add(strings.Join(probe.Exec.Command, " "))
			}
		}
	}
	return Digest(hash.Sum64())
}

func trimSetup(full *core.PodSpec) core.PodSpec {
	spec := core.PodSpec{
		InitContainers:               trimContainerSetups(full.InitContainers),
		Containers:                   trimContainerSetups(full.Containers),
		SecurityContext:              full.SecurityContext,
		DNSPolicy:                    full.DNSPolicy,
		DNSConfig:                    full.DNSConfig,
		HostAliases:                  full.HostAliases,
		EnableServiceLinks:           full.EnableServiceLinks,
		AutomountServiceAccountToken: full.AutomountServiceAccountToken,
	}
	for _, volume := range full.Volumes {
		if !isTokenVolume(volume.Name) {
			spec.Volumes = append(spec.Volumes, trimVolume(volume))
		}
	}
	return spec
}

func trimContainerSetups(full []core.Container) []core.Container {
	trimmed := make([]core.Container, len(full))
	for i := range full {
		c := &full[i]
		trimmed[i] = core.Container{
			Name:                     name(c.Name),
			Command:                  []string{conceal(slices.Concat(c.Command, c.Args)...)},
			WorkingDir:               c.WorkingDir,
			Env:                      slices.Clone(c.Env),
			EnvFrom:                  c.EnvFrom,
			VolumeMounts:             slices.DeleteFunc(slices.Clone(c.VolumeMounts), func(m core.VolumeMount) bool { return isTokenVolume(m.Name) }),
			SecurityContext:          c.SecurityContext,
			TerminationMessagePolicy: c.TerminationMessagePolicy,
			Lifecycle:                concealHooks(c.Lifecycle),
			LivenessProbe:            concealProbe(c.LivenessProbe),
			ReadinessProbe:           concealProbe(c.ReadinessProbe),
			StartupProbe:             concealProbe(c.StartupProbe),
		}
		for j := range trimmed[i].Env {
			trimmed[i].Env[j].Value = conceal(c.Env[j].Value)
		}
	}
	return trimmed
}

// trimVolume conceals a driver's options, which can hold credentials.
func trimVolume(volume core.Volume) core.Volume {
	if volume.CSI == nil && volume.FlexVolume == nil {
		return volume
	}
	volume = *volume.DeepCopy()
	var options map[string]string
	if volume.CSI != nil {
		options = volume.CSI.VolumeAttributes
	} else {
		options = volume.FlexVolume.Options
	}
	for key, value := range options {
		options[key] = conceal(value)
	}
	return volume
}

// isTokenVolume holds for the volume that admission adds to each pod, under a name of its own.
func isTokenVolume(name string) bool { return strings.HasPrefix(name, "kube-api-access-") }

// conceal returns a short digest of a text, and nothing for an empty one.
func conceal(parts ...string) string {
	text := strings.Join(parts, "\x00")
	if text == "" {
		return ""
	}
	return strconv.FormatUint(maphash.String(digestSeed, text)>>33, 36)
}
