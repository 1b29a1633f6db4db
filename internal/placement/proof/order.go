package proof

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/words"
	"github.com/schedlint/schedlint/internal/workload"
)

// Obstacles says what closes each node to the waiting pod: "2 nodes have too little cpu left, and…".
func Obstacles(w *workload.Workload, failure *placement.Failure) string {
	if failure == nil || len(failure.Obstacles) == 0 {
		return "no node that it can use is left"
	}
	if len(failure.Obstacles) == 1 && w.Controller != workload.DaemonSet {
		return theNodes(failure.Obstacles[0].Nodes) + " that it can use " + closedBy(w, failure.Obstacles[0])
	}
	var clauses, unbounded []string
	for _, obstacle := range failure.Obstacles {
		if endless(obstacle.Nodes) {
			unbounded = append(unbounded, "further nodes "+closedBy(w, obstacle))
		} else {
			clauses = append(clauses, Count(obstacle.Nodes, "node")+" "+closedBy(w, obstacle))
		}
	}
	clauses = append(clauses, unbounded...)
	return words.List(clauses, maxNames+1)
}

func closedBy(w *workload.Workload, o placement.Obstacle) string {
	switch {
	case o.Resource == corev1.ResourcePods:
		return agree(o.Nodes, "holds", "hold") + " all the pods " + agree(o.Nodes, "it", "they") + " can"
	case o.Kind == placement.Capacity:
		return agree(o.Nodes, "has", "have") + " too little " + string(o.Resource) + " left"
	case o.Kind == placement.HostPort:
		return agree(o.Nodes, "has", "have") + " the host port " + o.Name + " in use"
	}
	return agree(o.Nodes, "is", "are") + " ruled out by " + Name(w, o.Constraint)
}

// Order tells a failing order, a line a step: the pods that are in the way, and the workload's own.
func Order(w *workload.Workload, failure *placement.Failure) []string {
	if failure == nil {
		return nil
	}
	var inTheWay []*workload.Workload
	for _, obstacle := range failure.Obstacles {
		for _, holder := range obstacle.Holders {
			if holder != w && !slices.Contains(inTheWay, holder) && spotsOf(holder, false, failure) != "" {
				inTheWay = append(inTheWay, holder)
			}
		}
	}
	var steps []string
	for _, holder := range inTheWay[:min(len(inTheWay), maxNames)] {
		steps = append(steps, fmt.Sprintf("%s has %s", holder, spotsOf(holder, false, failure)))
	}
	if rest := inTheWay[min(len(inTheWay), maxNames):]; len(rest) > 0 {
		steps = append(steps, "more pods land beside those, as of "+rest[0].String())
	}
	if own := spotsOf(w, false, failure); own != "" {
		steps = append(steps, fmt.Sprintf("%s has %s", w, own))
	}
	if updated := spotsOf(w, true, failure); updated != "" {
		steps = append(steps, "its new revision has "+updated)
	}
	if len(steps) == 0 {
		return nil
	}
	steps[0] = "an order that fails: " + steps[0]
	return append(steps, fmt.Sprintf("then the next pod of %s fits nowhere", w))
}

func spotsOf(w *workload.Workload, updated bool, failure *placement.Failure) string {
	var spots []string
	for _, spot := range failure.Spots {
		if spot.Workload != w || spot.New != updated {
			continue
		}
		text := Count(spot.Pods, "pod") + " on " + spot.Place
		if spot.Nodes > 1 || spot.Pods > 1 && !spot.Single {
			text = fmt.Sprintf("%s on %s of %s", Count(spot.Pods, "pod"), Count(spot.Nodes, "node"), spot.Place)
		}
		if spot.Zone != "" {
			text += " (" + spot.Zone + ")"
		}
		spots = append(spots, text)
	}
	return words.List(spots, maxNames+1)
}
