package cluster

import (
	"sync"

	"github.com/klauspost/compress/s2"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// packedSpec is a pod spec as compressed protobuf. It stays so until a pod is in trouble.
type packedSpec string

func encodeSpec(spec *core.PodSpec) []byte {
	encoded, _ := spec.Marshal() // Generated code with no failing field.
	return encoded
}

func pack(encoded []byte) packedSpec { return packedSpec(dictionary().Encode(nil, encoded)) }

func (p packedSpec) unpack() *core.PodSpec {
	var spec core.PodSpec
	encoded, err := dictionary().Decode(nil, []byte(p))
	if err == nil {
		err = spec.Unmarshal(encoded)
	}
	if err != nil {
		panic("decoding a spec that we encoded: " + err.Error())
	}
	return &spec
}

// dictionary holds what most specs have in common. One spec is too short to compress by itself.
var dictionary = sync.OnceValue(func() *s2.Dict {
	spec := typicalSpec()
	return s2.MakeDict(append(encodeSpec(new(trimSpec(spec))), encodeSpec(new(trimSetup(spec)))...), nil)
})

// typicalSpec has the API server's defaults, and the commonest settings.
func typicalSpec() *core.PodSpec {
	probe := func(path string, port intstr.IntOrString) *core.Probe {
		get := &core.HTTPGetAction{Path: path, Port: port, Scheme: core.URISchemeHTTP}
		return &core.Probe{
			ProbeHandler: core.ProbeHandler{HTTPGet: get}, TimeoutSeconds: 1, PeriodSeconds: 10, SuccessThreshold: 1, FailureThreshold: 3,
		}
	}
	amounts := core.ResourceList{core.ResourceCPU: resource.MustParse("100m"), core.ResourceMemory: resource.MustParse("128Mi")}
	field := func(path string) *core.EnvVarSource {
		return &core.EnvVarSource{FieldRef: &core.ObjectFieldSelector{APIVersion: "v1", FieldPath: path}}
	}
	app := core.Container{
		Name: "app", Image: "app:latest", ImagePullPolicy: core.PullIfNotPresent, Command: []string{"/bin/sh", "-c"},
		Ports: []core.ContainerPort{
			{Name: "http", ContainerPort: 8080, Protocol: core.ProtocolTCP}, {Name: "metrics", ContainerPort: 9090, Protocol: core.ProtocolTCP},
		},
		Resources:     core.ResourceRequirements{Requests: amounts, Limits: amounts},
		LivenessProbe: probe("/healthz", intstr.FromInt32(8080)), ReadinessProbe: probe("/ready", intstr.FromString("http")),
		Env: []core.EnvVar{
			{Name: "POD_NAME", ValueFrom: field("metadata.name")}, {Name: "POD_NAMESPACE", ValueFrom: field("metadata.namespace")},
			{Name: "POD_IP", ValueFrom: field("status.podIP")}, {Name: "NODE_NAME", ValueFrom: field("spec.nodeName")},
		},
		VolumeMounts:             []core.VolumeMount{{Name: "config", MountPath: "/etc/config"}, {Name: "data", MountPath: "/var/lib/data"}},
		TerminationMessagePolicy: core.TerminationMessageReadFile,
		SecurityContext:          &core.SecurityContext{Capabilities: &core.Capabilities{Drop: []core.Capability{"ALL"}}},
	}
	return &core.PodSpec{
		Containers: []core.Container{app}, RestartPolicy: core.RestartPolicyAlways, TerminationGracePeriodSeconds: new(int64(30)),
		DNSPolicy: core.DNSClusterFirst, ServiceAccountName: "default", SchedulerName: core.DefaultSchedulerName,
		NodeSelector:    map[string]string{core.LabelOSStable: "linux"},
		SecurityContext: &core.PodSecurityContext{SeccompProfile: &core.SeccompProfile{Type: core.SeccompProfileTypeRuntimeDefault}},
	}
}
