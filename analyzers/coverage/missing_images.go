package coverage

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/analysis"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/workload"
)

// missingImages returns a gap for each image of a workload that its registry did not have.
func missingImages(pass *analysis.Pass, w *workload.Workload) (gaps []gap) {
	if pass.Images.IsEmpty() {
		return nil
	}
	for at, container := range podspec.Containers(&w.Pod.Spec) {
		if container.ImagePullPolicy == corev1.PullNever || !pass.Images.IsMissing(container.Image) {
			continue
		}
		site := w.Field(at.Key("image"))
		fact := unknown.Fact{
			Kind: unknown.Unlisted, Object: site.Object, Path: site.Path,
			Reason: fmt.Sprintf("the image %s was not in its registry when schedlint deps asked", container.Image),
			Remedy: "mend its name or tag, or push it and run schedlint deps --images again; " +
				"if the nodes get it elsewhere, list it under images in the config",
		}
		gaps = append(gaps, gap{w, &fact, "may not start"})
	}
	return gaps
}
