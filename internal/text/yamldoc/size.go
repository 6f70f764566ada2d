package yamldoc

import "fmt"

// maxMarks leaves 40 for each of the 10,000 topics that a change can hold.
const maxMarks = 400_000

// checkSize refuses a text with too many values before it is parsed, since each takes some hundred bytes of memory.
// Every value but the first needs one of these marks, so their count bounds that of the values, whatever is quoted.
func checkSize(text string) []Fault {
	line, marks := 1, 0
	for i := range len(text) {
		switch text[i] {
		case '\n':
			line++
		case '-':
			if i+1 < len(text) && (text[i+1] <= ' ' || text[i+1] >= 0x80) { // Unicode has line breaks of its own
				marks++
			}
		case ',', ':', '?', '[', '{':
			marks++
		}
		if marks > maxMarks {
			return []Fault{{Line: line, Message: fmt.Sprintf("by this line the file has more than %d keys and list items; send it in parts", maxMarks)}}
		}
	}
	return nil
}
