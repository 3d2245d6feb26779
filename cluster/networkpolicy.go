package cluster

import networking "k8s.io/api/networking/v1"

// NetworkPolicy has its whole spec.
type NetworkPolicy struct {
	Name string
	Spec networking.NetworkPolicySpec
}

// encodedPolicy is how a NetworkPolicy is kept until a connection fails, at a tenth of the size.
type encodedPolicy struct {
	name string
	spec []byte
}

func encodePolicy(name string, in *networking.NetworkPolicy) *encodedPolicy {
	spec, _ := in.Spec.Marshal() // Generated code with no failing field.
	return &encodedPolicy{name, spec}
}

// policiesIn returns those of a namespace, by name. It records no read.
func (v *View) policiesIn(namespace string) []*NetworkPolicy {
	scope := Scope{KindNetworkPolicy, namespace}
	return Cached(v, scope, func(*View) (policies []*NetworkPolicy) {
		for _, encoded := range sortedIn[encodedPolicy](v.state, scope) {
			policy := &NetworkPolicy{Name: encoded.name}
			if err := policy.Spec.Unmarshal(encoded.spec); err != nil {
				panic("decoding a policy that we encoded: " + err.Error())
			}
			policies = append(policies, policy)
		}
		return policies
	})
}
