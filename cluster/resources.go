package cluster

import (
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Resources is a set of amounts: CPU in millicores, everything else in its base unit.
type Resources struct {
	CPU, Memory int64
	// Other is sorted by name and holds no zeros.
	Other []Amount
}

// Amount is so much of one resource.
type Amount struct {
	Name  core.ResourceName
	Value int64
}

// ValueOf converts a quantity to the unit that Resources uses.
func ValueOf(name core.ResourceName, quantity resource.Quantity) int64 {
	if isCPU(name) {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

// Format writes an amount as Kubernetes does: 40m, 76Mi, 1Gi.
func Format(name core.ResourceName, value int64) string {
	switch text := string(name); {
	case isCPU(name):
		return resource.NewMilliQuantity(value, resource.DecimalSI).String()
	case strings.HasSuffix(text, "memory"), strings.HasSuffix(text, "storage"), strings.Contains(text, "hugepages-"):
		if value%1024 == 0 {
			return resource.NewQuantity(value, resource.BinarySI).String()
		}
	}
	return resource.NewQuantity(value, resource.DecimalSI).String()
}

// isCPU also knows the names that quotas use.
func isCPU(name core.ResourceName) bool {
	return name == core.ResourceCPU || name == core.ResourceRequestsCPU || name == core.ResourceLimitsCPU
}

func resourcesOf(list core.ResourceList) Resources {
	var r Resources
	for name, quantity := range list {
		r.adjust(name, ValueOf(name, quantity))
	}
	return r
}

// Get returns the amount of one resource.
func (r *Resources) Get(name core.ResourceName) int64 {
	switch name {
	case core.ResourceCPU:
		return r.CPU
	case core.ResourceMemory:
		return r.Memory
	}
	for _, amount := range r.Other {
		if amount.Name == name {
			return amount.Value
		}
	}
	return 0
}

// List returns the amounts that are not zero.
func (r *Resources) List() []Amount {
	all := append([]Amount{{core.ResourceCPU, r.CPU}, {core.ResourceMemory, r.Memory}}, r.Other...)
	return slices.DeleteFunc(all, func(a Amount) bool { return a.Value == 0 })
}

func (r *Resources) add(other *Resources, sign int64) {
	r.CPU += sign * other.CPU
	r.Memory += sign * other.Memory
	for _, amount := range other.Other {
		r.adjust(amount.Name, sign*amount.Value)
	}
}

func (r *Resources) adjust(name core.ResourceName, by int64) {
	switch name {
	case core.ResourceCPU:
		r.CPU += by
		return
	case core.ResourceMemory:
		r.Memory += by
		return
	}
	i, found := slices.BinarySearchFunc(r.Other, name, func(a Amount, name core.ResourceName) int {
		return strings.Compare(string(a.Name), string(name))
	})
	if !found {
		r.Other = slices.Insert(r.Other, i, Amount{Name: name})
	}
	if r.Other[i].Value += by; r.Other[i].Value == 0 {
		r.Other = slices.Delete(r.Other, i, i+1)
	}
}
