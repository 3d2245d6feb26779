package cluster

import (
	"cmp"
	"unique"

	core "k8s.io/api/core/v1"
	storage "k8s.io/api/storage/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Claim is a PersistentVolumeClaim.
type Claim struct {
	Ref
	UID UID
	// FutureVolume is the name that a provisioner gives the claim's volume. It is set while the claim is Pending.
	FutureVolume string
	Phase        core.PersistentVolumeClaimPhase
	Class        string
	// ClassUnset tells a claim that will take a default class from one that asks for none.
	ClassUnset   bool
	Volume       string
	Provisioner  string
	SelectedNode string
	Size         int64
	Modes        []core.PersistentVolumeAccessMode
	// Selector and Block are set while the claim is Pending.
	Selector *meta.LabelSelector
	Block    bool
	Created  Time
	Deleted  Time
	Tags     *Tags
}

// Volume is a PersistentVolume.
type Volume struct {
	Affinity *core.NodeSelector
	Class    string
	Phase    core.PersistentVolumePhase
	Size     int64
	// Driver is the name of a CSI driver, or "nfs". It is empty for any other source.
	Driver string
	// Handle is a digest of a CSI volume's handle, or zero.
	Handle uint64
	// Provisioned means that it was made for a claim, and not by hand.
	Provisioned bool
	// Offer is nil while the volume is bound.
	Offer *VolumeOffer
}

// VolumeOffer is what else decides which claims a volume can serve.
type VolumeOffer struct {
	Modes  []core.PersistentVolumeAccessMode
	Labels map[string]string
	Block  bool
	// Claim is the one that the volume is reserved for or was last bound to, if any.
	Claim Ref
}

// Class is a StorageClass.
type Class struct {
	Provisioner string
	// WaitForFirstConsumer means that claims wait for their first pod.
	WaitForFirstConsumer bool
	Default              bool
}

func (c *Compactor) claim(ref Ref, in *core.PersistentVolumeClaim) *Claim {
	out := &Claim{
		Ref: ref, UID: hashUID(in.UID), Phase: cmp.Or(in.Status.Phase, core.ClaimPending),
		Class: className(in.Annotations, ptr.Deref(in.Spec.StorageClassName, "")), ClassUnset: in.Spec.StorageClassName == nil,
		Volume: name(in.Spec.VolumeName), Size: in.Spec.Resources.Requests.Storage().Value(), Modes: in.Spec.AccessModes,
		Created: At(in.CreationTimestamp.Time), Deleted: atPointer(in.DeletionTimestamp), Tags: c.tags(&in.ObjectMeta),
	}
	if out.Phase == core.ClaimPending {
		out.FutureVolume = name("pvc-" + string(in.UID))
		out.Provisioner = name(cmp.Or(in.Annotations["volume.kubernetes.io/storage-provisioner"], in.Annotations["volume.beta.kubernetes.io/storage-provisioner"]))
		out.SelectedNode = name(in.Annotations["volume.kubernetes.io/selected-node"])
		out.Selector, out.Block = in.Spec.Selector, isBlock(in.Spec.VolumeMode)
	}
	return out
}

// className lets the old annotation win over the field, as Kubernetes does.
// Its helper for this would link every API group into the binary.
func className(annotations map[string]string, field string) string {
	return name(cmp.Or(annotations[core.BetaStorageClassAnnotation], field))
}

func volumeOf(in *core.PersistentVolume) *Volume {
	out := &Volume{Class: className(in.Annotations, in.Spec.StorageClassName), Phase: in.Status.Phase, Size: in.Spec.Capacity.Storage().Value()}
	if in.Spec.NodeAffinity != nil {
		out.Affinity = in.Spec.NodeAffinity.Required
	}
	_, out.Provisioned = in.Annotations["pv.kubernetes.io/provisioned-by"]
	switch {
	case in.Spec.CSI != nil:
		out.Driver = unique.Make(name(in.Spec.CSI.Driver)).Value()
		out.Handle = digest(in.Spec.CSI.VolumeHandle)
	case in.Spec.NFS != nil:
		out.Driver = "nfs"
	}
	if out.Phase != core.VolumeBound {
		out.Offer = &VolumeOffer{Modes: in.Spec.AccessModes, Labels: in.Labels, Block: isBlock(in.Spec.VolumeMode)}
		if claim := in.Spec.ClaimRef; claim != nil {
			out.Offer.Claim = Ref{name(claim.Namespace), KindClaim, name(claim.Name)}
		}
	}
	return out
}

func isBlock(mode *core.PersistentVolumeMode) bool {
	return ptr.Deref(mode, "") == core.PersistentVolumeBlock
}

func classOf(in *storage.StorageClass) *Class {
	return &Class{
		Provisioner:          name(in.Provisioner),
		WaitForFirstConsumer: ptr.Deref(in.VolumeBindingMode, "") == storage.VolumeBindingWaitForFirstConsumer,
		Default: in.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			in.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true",
	}
}
