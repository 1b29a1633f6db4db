package explain

import (
	"io"

	"github.com/schedlint/schedlint/internal/report"
	"github.com/schedlint/schedlint/internal/result"
)

// jsonVersion changes only when a field is removed or changes its meaning.
const jsonVersion = 1

type jsonExplanation struct {
	Version   int                  `json:"version"`
	Clusters  []jsonCluster        `json:"clusters"`
	Workloads []jsonWorkload       `json:"workloads"`
	Without   []report.JSONLoss    `json:"without,omitempty"`
	Unchecked []report.JSONFinding `json:"unchecked"`
	Skipped   []report.JSONSkip    `json:"skipped"`
}

type jsonCluster struct {
	Name      string `json:"name"`
	Inventory bool   `json:"inventory"`
	Pools     []Pool `json:"pools"`
}

type jsonWorkload struct {
	report.JSONWorkload
	Fits     []jsonCell           `json:"fits"`
	Findings []report.JSONFinding `json:"findings"`
	*Detail
}

type jsonCell struct {
	Pool string `json:"pool"`
	Cell
}

// WriteJSON writes the explanation for programs. What lint's JSON has too is spelt as there.
func WriteJSON(out io.Writer, e *Explanation) error {
	document := jsonExplanation{Version: jsonVersion, Clusters: []jsonCluster{}, Workloads: []jsonWorkload{}, Unchecked: jsonFindings(e.Run.Findings), Skipped: []report.JSONSkip{}}
	for _, cluster := range e.Clusters {
		document.Clusters = append(document.Clusters, jsonCluster{cluster.Name, cluster.HasInventory, append([]Pool{}, cluster.Pools...)})
		for _, w := range cluster.Workloads {
			cells := make([]jsonCell, len(w.Cells))
			for i, cell := range w.Cells {
				cells[i] = jsonCell{cluster.Pools[i].Name, cell}
			}
			document.Workloads = append(document.Workloads, jsonWorkload{report.NewJSONWorkload(w.Workload), cells, jsonFindings(w.Findings), w.Detail})
		}
	}
	for _, loss := range e.Run.Losses {
		document.Without = append(document.Without, report.NewJSONLoss(loss))
	}
	for _, skip := range e.Run.Skipped {
		document.Skipped = append(document.Skipped, report.JSONSkip(skip))
	}
	return report.WriteJSON(out, document)
}

func jsonFindings(findings []result.Finding) []report.JSONFinding {
	converted := make([]report.JSONFinding, len(findings))
	for i, finding := range findings {
		converted[i] = report.NewJSONFinding(finding)
	}
	return converted
}
