package plugins

import (
	"cmp"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/fit"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/placement/devices"
	"github.com/schedlint/schedlint/internal/placement/layout"
	"github.com/schedlint/schedlint/internal/placement/problem"
	"github.com/schedlint/schedlint/internal/placement/proof"
	"github.com/schedlint/schedlint/internal/saturating"
	"github.com/schedlint/schedlint/internal/unknown"
)

// Devices means that the nodes lack the devices that the pods' resource claims need.
const Devices proof.Kind = "devices"

// plenty is an amount that never runs out. Unbounded would mean that it is not known.
const plenty = saturating.Unbounded - 1

// deviceClaims keeps a pod on the nodes that have the devices for its claims, and counts those devices.
type deviceClaims struct {
	problem.NoPhases
	catalog *devices.Catalog
	users   []*deviceUser
	layout  *layout.Layout
	stock   *devices.Stock
	matcher *devices.Matcher
	// doubts are noted for the workloads that turn out to be placed.
	doubts  map[*problem.PodSet]*unknown.Fact
	budgets []*deviceBudget
	sharers []*taker
}

// deviceUser is a workload that has claims.
type deviceUser struct {
	*problem.PodSet
	claims []*devices.Claim
	// nodes holds what each class has for it.
	nodes map[int]deviceFit
}

// deviceFit is how one pod's claims fare on an empty node.
type deviceFit struct {
	holds  fit.Truth
	offers []*devices.Offer
	// doubt says why the node may serve more pods than the offers show.
	doubt *unknown.Fact
}

func (d *deviceClaims) Read(b *problem.Builder, pods *problem.PodSet, interest *layout.Interest) {
	if d.catalog == nil {
		d.catalog = devices.NewCatalog(b.Set)
	}
	claims := d.catalog.ClaimsOf(pods.Workload, pods.Workload.Requests)
	if len(claims) == 0 {
		return
	}
	if len(d.users) == 0 {
		for _, device := range devices.PublishedIn(b.Set, nil) {
			interest.AddSelection(device.Selection)
		}
	}
	d.users = append(d.users, &deviceUser{PodSet: pods, claims: claims, nodes: map[int]deviceFit{}})
	for _, claim := range claims {
		interest.AddDevices(slices.ContainsFunc(claim.Expressions(), inventory.MentionsIdentifier))
	}
}

// suppliedResources takes an extended resource that a DeviceClass supplies off the nodes' own amounts, where they have none.
// It runs before nodeFit, which would find no room there.
type suppliedResources struct {
	problem.NoPhases
	claims *deviceClaims
}

func (s suppliedResources) Filter(b *problem.Builder) {
	orPlenty := func(amount int64) int64 { return cmp.Or(amount, plenty) }
	for _, user := range s.claims.users {
		for _, claim := range user.claims {
			if r := b.ResourceIndex(claim.Extended); r >= 0 {
				b.Resources[r].Allocatable = lists.Map(b.Resources[r].Allocatable, orPlenty)
			}
		}
	}
}

func (d *deviceClaims) Filter(b *problem.Builder) {
	if len(d.users) == 0 {
		return
	}
	d.layout = b.Layout
	nodes := lists.Map(b.Layout.Classes, func(class *layout.Class) fit.Node { return class.Node })
	d.stock = devices.NewStock(nodes, devices.PublishedIn(b.Set, b.Layout.Cluster.Objects))
	named := sets.New[string]()
	for _, user := range d.users {
		named.Insert(lists.Map(user.claims, func(claim *devices.Claim) string { return claim.Key })...)
	}
	var rules []*resourcev1.DeviceTaintRuleSpec
	for _, rule := range decode.All[resourcev1.DeviceTaintRuleSpec](b.Set.Objects) {
		rules = append(rules, rule.Value)
	}
	d.matcher = devices.NewMatcher(rules, d.catalog.IsFree(named))
	d.doubts = map[*problem.PodSet]*unknown.Fact{}
	// Where the inventory has the allocated claims, those say what the running pods hold.
	d.users = lists.Where(d.users, func(user *deviceUser) bool {
		return user.Active() && (!user.Workload.Existing || len(d.stock.Holders) == 0)
	})
	for _, user := range d.users {
		d.filter(b, user)
	}
	d.count(b)
}

func (d *deviceClaims) filter(b *problem.Builder, user *deviceUser) {
	tried := user.Classes
	for _, class := range tried {
		user.nodes[class] = d.fitOn(user, class)
	}
	if user.Workload.Existing {
		return
	}
	if user.Pinned() {
		const reason = "it names its node, so no scheduler allocates or reserves its claims"
		b.DependOn(user.PodSet, doubtAbout(user.claims[0], unknown.NotModelled, reason, "select the node with a nodeSelector instead"))
		return
	}
	for _, claim := range user.claims {
		noteMissing(b, user, claim)
	}
	holds := func(class int) fit.Truth { return user.nodes[class].holds }
	b.Keep(user.PodSet, func(class int) bool { return holds(class) != fit.No }, func(lost []int) proof.Cause {
		return d.refusal(b, user, lost)
	})
	if open := slices.IndexFunc(user.Classes, func(class int) bool { return holds(class) == fit.Maybe }); user.IsDaemonSet() && open >= 0 {
		d.doubts[user.PodSet] = user.nodes[user.Classes[open]].doubt // it wants a pod there too
	} else {
		b.KeepCertain(user.PodSet, holds, func(class int) *unknown.Fact { return user.nodes[class].doubt })
	}
	for _, class := range user.Classes {
		user.Uncertainty.DependsOnUnknown = cmp.Or(user.Uncertainty.DependsOnUnknown, user.nodes[class].doubt)
	}
	// An error on any node that the scheduler tries ends its whole attempt.
	for _, class := range tried {
		for _, offer := range user.nodes[class].offers {
			d.doubts[user.PodSet] = cmp.Or(d.doubts[user.PodSet], offer.Hazard)
		}
	}
}

// noteMissing deals with a claim, template or class that nothing declares, as the other rules do with such objects.
func noteMissing(b *problem.Builder, user *deviceUser, claim *devices.Claim) {
	fact := claim.Doubt
	if fact == nil || fact.Missing == "" || len(user.Workload.Unknowns) > 0 {
		return
	}
	kind, _, _ := strings.Cut(fact.Missing, " ")
	isListed := false
	for _, object := range b.Layout.Cluster.Objects {
		isListed = isListed || object.Kind == kind && (kind == "DeviceClass" || object.Namespace == user.Workload.Object.Namespace)
	}
	switch {
	case b.Set.ClosedWorld && claim.Extended == "":
		constraint := newDeviceConstraint(user.PodSet, claim)
		constraint.why, constraint.remedies = "there is no "+fact.Missing, []string{"create it", "correct the name"}
		constraint.at.Object, constraint.at.Path = fact.Object, fact.Path
		b.Fail(user.PodSet, &proof.Crowding{Constraint: constraint}, 0)
	case isListed:
		unlisted := *fact
		unlisted.Kind = unknown.Unlisted
		user.Unlisted = append(user.Unlisted, unlisted)
		fact.Kind = unknown.Reported
	}
}

func doubtAbout(claim *devices.Claim, kind unknown.Kind, reason, remedy string) *unknown.Fact {
	return &unknown.Fact{Kind: kind, Object: claim.At.Object, Path: claim.At.Path, Reason: reason, Remedy: remedy}
}

func (d *deviceClaims) fitOn(user *deviceUser, class int) deviceFit {
	node := d.stock.Nodes[class]
	var result deviceFit
	// Unsettled is a claim that has no offer, so that the offers cannot show that the pod fits.
	var unsettled *unknown.Fact
	for _, claim := range user.claims {
		switch {
		case claim.Extended != "" && fit.Allocatable(d.layout.Classes[class].Node.Pool, claim.Extended) > 0:
		case claim.Allocated || d.stock.Holders.Has(claim.Key):
			if !slices.ContainsFunc(node.Devices, func(device *inventory.Device) bool { return device.HeldBy == claim.Key }) {
				reason := claim.Title + " has devices that are on no node where its pods have room, until all its pods have gone"
				unsettled = doubtAbout(claim, unknown.NotModelled, reason, "")
			}
		case claim.Doubt != nil:
			unsettled = claim.Doubt
		default:
			offer := d.matcher.Offer(claim, node.Devices)
			result.offers = append(result.offers, offer)
			result.doubt = cmp.Or(result.doubt, offer.Doubt, d.moreDevices(offer, class))
		}
	}
	result.holds = devices.Allocates(result.offers)
	switch {
	case result.holds == fit.Maybe:
		result.doubt = doubtAbout(user.claims[0], unknown.NotModelled, "there are too many ways to choose its devices", "")
	case result.holds == fit.No && result.doubt != nil, result.holds == fit.Yes && unsettled != nil:
		result.holds, result.doubt = fit.Maybe, cmp.Or(unsettled, result.doubt)
	}
	return result
}

// moreDevices says why a node may have devices for a claim that the inventory does not list, or returns nil.
func (d *deviceClaims) moreDevices(offer *devices.Offer, class int) *unknown.Fact {
	const capture = "add the output of kubectl get resourceslices,deviceclasses -o yaml to the inventory"
	claim, pool := offer.Claim, d.layout.Classes[class].Node.Pool.Name
	if !d.stock.Nodes[class].Complete {
		reason := claim.Title + " needs devices, and the inventory does not list those of " + pool
		return doubtAbout(claim, unknown.Undeclared, reason, capture+" beside its Node objects, or give the pool "+pool+" its devices")
	}
	if names := lists.Where(offer.EmptyClasses(), d.catalog.MayComeWithDriver); len(names) > 0 {
		reason := "DeviceClass " + names[0] + " is installed beside a DaemonSet, which may be a driver that has yet to publish its devices"
		return doubtAbout(claim, unknown.Undeclared, reason, "once the driver runs, "+capture)
	}
	return nil
}

func (d *deviceClaims) refusal(b *problem.Builder, user *deviceUser, lost []int) proof.Cause {
	refusal := devices.Explain(lists.Map(lost, func(class int) []*devices.Offer { return user.nodes[class].offers }))
	if user.IsDaemonSet() {
		refusal.Why = "on " + proof.PoolNames(b.PoolsOf(lost)) + ", " + refusal.Why
		refusal.Remedies = append(refusal.Remedies, "keep it off those nodes")
	}
	var elsewhere []int
	for class := range b.Layout.Classes {
		if _, wasTried := user.nodes[class]; !wasTried {
			if there := d.fitOn(user, class); there.holds == fit.Yes && len(there.offers) > 0 {
				elsewhere = append(elsewhere, class)
			}
		}
	}
	if len(elsewhere) > 0 && !user.IsDaemonSet() {
		pools := proof.PoolNames(b.PoolsOf(elsewhere))
		refusal.Why += "; the nodes of " + pools + " have the devices, but its tolerations, selectors or requests keep it off them"
		refusal.Remedies = append([]string{"let it onto " + pools}, refusal.Remedies...)
	}
	constraint := newDeviceConstraint(user.PodSet, refusal.Claim)
	constraint.why, constraint.remedies = refusal.Why, refusal.Remedies
	constraint.at = refusal.At
	return &proof.Crowding{Constraint: constraint, Pools: b.PoolsOf(lost), Nodes: b.NodesOf(lost)}
}

func (d *deviceClaims) Review(b *problem.Builder, pods *problem.PodSet) {
	for _, budget := range d.budgets {
		d.doubts[pods] = cmp.Or(d.doubts[pods], budget.doubt(b, pods))
	}
	pods.UnknownIfPlaced = cmp.Or(pods.UnknownIfPlaced, d.doubts[pods])
}

func (d *deviceClaims) Checks(pods *problem.PodSet) []problem.Check {
	at := slices.IndexFunc(d.users, func(user *deviceUser) bool { return user.PodSet == pods })
	if at < 0 {
		return nil
	}
	user := d.users[at]
	holds := func(node fit.Node) fit.Truth {
		best := fit.No
		for class, each := range d.layout.Classes {
			if slices.Contains(each.Pools, node.Pool) {
				best = max(best, d.fitOn(user, class).holds)
			}
		}
		return best
	}
	answers := map[fit.Truth]string{fit.Yes: "has the devices", fit.Maybe: "may have the devices", fit.No: "lacks the devices"}
	titles := lists.Map(user.claims, func(claim *devices.Claim) string { return claim.Title })
	return []problem.Check{{
		Field: "resourceClaims", Text: strings.Join(titles, ", "), Site: user.claims[0].At, Failure: "devices",
		Holds: holds, Describe: func(node fit.Node) string { return answers[holds(node)] },
	}}
}
