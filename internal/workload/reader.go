package workload

import (
	"cmp"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/workload/admission"
)

// Options say how objects are read.
type Options struct {
	// Cluster is nil when there is no inventory.
	Cluster *inventory.Cluster
	// Version selects the validation rules; empty means the inventory's, or that of the built-in libraries.
	Version     string
	ClosedWorld bool
	// Lenient drops unknown fields, as the API server does for a client that is not strict.
	Lenient bool
	// PodSpecs extend the table of custom resources.
	PodSpecs []config.PodSpec
}

// Reader makes Sets for one cluster. It is safe for concurrent use.
type Reader struct {
	decoder objectDecoder
	// held is the cluster before anything is deployed, and existing is its objects. Every Set shares their workloads.
	held     admission.Cluster
	existing []*entry
	// live finds those, and the Jobs that have finished.
	live map[identity]*entry
}

// NewReader decodes what the cluster already holds.
func NewReader(options Options) *Reader {
	given := cmp.Or(options.Cluster, &inventory.Cluster{})
	version := kubeversion.Parse(cmp.Or(options.Version, given.Version))
	r := &Reader{decoder: objectDecoder{version, options.Lenient, userLayouts(options.PodSpecs), newServiceLB(given), hasDevices(given)}}
	r.held = admission.Cluster{Version: version, Provider: given.Provider, ClosedWorld: options.ClosedWorld || given.ClosedWorld}
	r.held.Pools = given.Pools
	r.held.Listed = map[admission.Scope]bool{}
	for _, object := range given.Objects {
		r.held.Listed[admission.Scope{Kind: object.Kind, Namespace: object.Namespace}] = true
	}
	decoded := r.decoder.decodeAll(given.Objects, true)
	r.live = make(map[identity]*entry, len(decoded))
	for _, e := range decoded {
		r.live[identify(e.object)] = e
	}
	r.existing = lists.Where(decoded, (*entry).bearsOnPods)
	r.held = r.clusterOf(r.existing)
	r.makePods(r.existing, r.held, &sharedFields{})
	return r
}

// Read returns the set that these rendered objects make with what the cluster holds. The caller must not change it.
func (r *Reader) Read(objects []*manifest.Object) *Set { return r.ReadUpdates(objects, nil) }

// ReadUpdates is Read for objects that update those of an earlier revision. Replaced maps each to the one that it updates.
func (r *Reader) ReadUpdates(objects []*manifest.Object, replaced map[*manifest.Object]*manifest.Object) *Set {
	decoder := r.decoder
	decoder.serviceLB = decoder.serviceLB.unlessReplacedIn(objects)
	var shared sharedFields
	rendered := r.decodeRendered(decoder, objects, replaced, &shared)
	r.meetLive(rendered)
	r.meetReplaced(decoder, rendered, replaced)
	entries := surviving(rendered, r.existing)
	link(rendered)
	cluster := r.clusterOf(entries)
	r.makePods(rendered, cluster, &shared)

	set := newSet(cluster, r.held)
	for _, e := range entries {
		for _, t := range e.templates {
			set.Workloads = append(set.Workloads, t.Workload)
		}
		if faults := e.faults(); len(faults) > 0 {
			set.Faulty = append(set.Faulty, Faulty{e.object, faults})
		}
	}
	set.OperatorBudgets = operatorBudgets(entries, set.Workloads)
	return set
}

// decodeRendered returns the entries that bear on pods. It trims each at once, so that a fleet is never all held whole.
func (r *Reader) decodeRendered(decoder objectDecoder, objects []*manifest.Object, replaced map[*manifest.Object]*manifest.Object,
	shared *sharedFields,
) []*entry {
	entries := parallel.Map(parallel.Worthwhile(len(objects)), objects, func(object *manifest.Object) *entry {
		e := decoder.decode(object, false)
		if e == nil || !e.bearsOnPods() {
			return nil
		}
		if r.live[identify(object)] == nil && replaced[object] == nil {
			e.value = nil // only an update reads it
		}
		for _, t := range e.templates {
			shared.share(&t.pod.Spec)
			shared.shareClaims(t.ClaimTemplates)
			t.Update = shared.strategyOf(t.Update)
		}
		return e
	})
	return lists.Where(entries, func(e *entry) bool { return e != nil })
}

func (r *Reader) clusterOf(entries []*entry) admission.Cluster {
	cluster := r.held
	cluster.Objects = nil
	for _, e := range entries {
		if e.declared != nil {
			cluster.Objects = append(cluster.Objects, e.declared)
		}
	}
	cluster.Storage = admission.NewStorage(cluster.Objects, cluster.ClosedWorld)
	return cluster
}

func (r *Reader) makePods(entries []*entry, cluster admission.Cluster, shared *sharedFields) {
	maker := podMaker{
		chain: admission.NewChain(&cluster), gke: admission.NewGKE(&cluster), scalers: scalersOf(cluster.Objects),
		accounts:         renderedAccounts(entries, r.live),
		tolerantRuntimes: len(decode.All[tolerantRuntime](cluster.Objects)) > 0,
	}
	parallel.Each(parallel.Worthwhile(len(entries)), entries, func(e *entry) {
		maker := maker
		if len(e.templates) > 0 && !e.existing && isPreInstallHook(e.object) {
			maker.chain = admission.NewChain(r.beforeHook(e.object, cluster))
		}
		for _, t := range e.templates {
			unshare(&t.pod.Spec)
			maker.make(t)
			shared.share(&t.Pod.Spec)
			shared.shareChoice(t.Workload)
			t.pod, t.labels = nil, nil
		}
		if !e.existing {
			e.value = nil // only an update reads it, and that has been judged
		}
	})
}

// beforeHook returns the cluster that admits a pre-install hook: in place of its release's objects there is what the
// cluster held. The release's namespace must be there already, and absenceOf judges its ServiceAccounts.
func (r *Reader) beforeHook(hook *manifest.Object, cluster admission.Cluster) *admission.Cluster {
	all := cluster.Objects
	cluster.Objects, cluster.Later = nil, map[string]bool{}
	for _, each := range all {
		if object := each.Manifest(); InstalledAfter(hook, object) && object.Kind != "Namespace" && object.Kind != "ServiceAccount" {
			cluster.Later[object.String()] = true
		} else {
			cluster.Objects = append(cluster.Objects, each)
		}
	}
	for _, each := range r.held.Objects {
		if cluster.Later[each.Manifest().String()] {
			cluster.Objects = append(cluster.Objects, each)
		}
	}
	return &cluster
}

// renderedAccounts finds the ServiceAccounts that the cluster does not have yet. A chart may render one name twice, once as a hook.
func renderedAccounts(entries []*entry, live map[identity]*entry) map[identity][]*manifest.Object {
	accounts := map[identity][]*manifest.Object{}
	for _, e := range entries {
		if id := identify(e.object); e.object.Kind == "ServiceAccount" && live[id] == nil {
			accounts[id] = append(accounts[id], e.object)
		}
	}
	return accounts
}
