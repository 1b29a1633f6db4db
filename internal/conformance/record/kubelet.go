package record

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// nominationTime is far longer than a preemption takes when victims go at once.
const nominationTime = 3 * time.Second

// tendPods stands in for the kubelets: a bound pod is ready at once, and a
// terminating one is gone at once.
func (r *run) tendPods() error {
	for _, pod := range r.mirroredPods() {
		var err error
		switch owner := r.ownerOf(pod); {
		case r.deleted[pod.UID]:
		case r.isLeftover(pod):
			err = fmt.Errorf("pod %s of the case before appeared late", pod.Name)
		case pod.DeletionTimestamp != nil, owner != nil && owner.ended, r.isForgottenNominee(pod):
			err = r.remove(pods, pod)
		case !isWaiting(pod) && !isRunning(pod) && r.firstSight(pod):
			err = r.markReady(pod)
		}
		if err != nil {
			return err
		}
	}
	return r.replaceBarePods()
}

// isLeftover reports whether a controller made a pod for an object that clear had removed.
func (r *run) isLeftover(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && r.deleted[owner.UID] && r.ownerOf(pod) == nil
}

// isForgottenNominee reports whether a pod has preempted others and then not
// been tried again: the scheduler can miss the last victim's going. Such a pod
// is replaced, as settle does with any other that waits.
func (r *run) isForgottenNominee(pod *corev1.Pod) bool {
	if !isWaiting(pod) || pod.Status.NominatedNodeName == "" {
		return false
	}
	if _, known := r.nominated[pod.UID]; !known {
		r.nominated[pod.UID] = time.Now()
		time.AfterFunc(nominationTime, r.mirror.signal)
	}
	return time.Since(r.nominated[pod.UID]) >= nominationTime
}

func (r *run) markReady(pod *corev1.Pod) error {
	pod = pod.DeepCopy()
	pod.Status.Phase = corev1.PodRunning
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
		Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(time.Now().Add(-time.Hour)),
	})
	_, err := r.client.CoreV1().Pods(pod.Namespace).UpdateStatus(r.ctx, pod, metav1.UpdateOptions{})
	return unlessOvertaken(err)
}

// replaceBarePods does for a Pod what a controller would, after settle or a
// preemption has removed it.
func (r *run) replaceBarePods() error {
	for _, w := range r.workloads {
		if w.kind != pods {
			continue
		}
		if _, exists := lookup[object](r.mirror, pods, w.document.namespace, w.document.name); exists {
			continue
		}
		if created, err := r.create(w.document); created != nil {
			w.object = created
		} else if !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}
