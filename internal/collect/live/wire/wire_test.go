package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/rest"
)

var pods = Resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("pods"), Encoding: Protobuf}

func pod(name, version string) corev1.Pod {
	return corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, ResourceVersion: version}}
}

func list(version, next string, items ...corev1.Pod) *corev1.PodList {
	return &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: version, Continue: next}, Items: items}
}

func encode(tb testing.TB, object runtime.Object, asProtobuf bool) []byte {
	tb.Helper()
	data, err := json.Marshal(object)
	if asProtobuf {
		data, err = runtime.Encode(protobuf.NewSerializer(nil, nil), object)
	}
	NewWithT(tb).Expect(err).NotTo(HaveOccurred())
	return data
}

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL}, 10*time.Second)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return client
}

func TestNoPartOfAListPassesForTheWhole(t *testing.T) {
	g := NewWithT(t)
	for _, asProtobuf := range []bool{true, false} {
		whole := encode(t, list("7", "", pod("a", "1"), pod("b", "2")), asProtobuf)
		for length := range len(whole) + 1 {
			var names []string
			_, err := readPage(bytes.NewReader(whole[:length]), asProtobuf, func(item Item) error {
				var decoded corev1.Pod
				err := item.Decode(&decoded)
				names = append(names, decoded.Name)
				return err
			})
			// The envelope ends in four bytes that say nothing.
			if complete := length == len(whole) || asProtobuf && length >= len(whole)-4; complete {
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(names).To(Equal([]string{"a", "b"}))
			} else {
				g.Expect(err).To(MatchError(ErrCutOff), "%q", whole[:length])
			}
		}
	}
}

func TestWhatIsNoListIsRefused(t *testing.T) {
	for text, asProtobuf := range map[string]bool{
		"<html>Sign in</html>": false, `{"kind": "Status"}`: false, `{"metadata": {"resourceVersion": "1"}, "items": {}}`: false, "[]": false,
		"not protobuf": true, "k8s\x00\x08\x01": true, "k8s\x00\x0a\xff\xff\xff\xff\x7f": true, "k8s\x00\x12\x02\x12\x09": true,
	} {
		_, err := readPage(bytes.NewReader([]byte(text)), asProtobuf, func(Item) error { return nil })
		NewWithT(t).Expect(err).To(MatchError(ErrMalformed), "%q", text)
	}
}

func TestALargeListComesFromTheCacheUnlessThatIsBehind(t *testing.T) {
	for cacheVersion, want := range map[string][]string{"10": {"cached"}, "9": {"first", "second"}} {
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			answer := list("20", "more", pod("first", "10"))
			if query := r.URL.Query(); query.Get("resourceVersion") == "0" {
				answer = list(cacheVersion, "", pod("cached", "1"))
			} else if query.Has("continue") {
				answer = list("20", "", pod("second", "2"))
			}
			_, _ = w.Write(encode(t, answer, false))
		})
		var names []string
		_, err := client.List(t.Context(), pods, func() Visitor {
			names = nil
			return func(id Identity, _ Item) { names = append(names, id.Name) }
		})
		NewWithT(t).Expect(names, err).To(Equal(want))
	}
}

func frame(t *testing.T, eventType string, object runtime.Object, asProtobuf bool) []byte {
	t.Helper()
	event := &metav1.WatchEvent{Type: eventType, Object: runtime.RawExtension{Raw: encode(t, object, asProtobuf)}}
	if !asProtobuf {
		return encode(t, event, false)
	}
	data, err := event.Marshal()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
}

func TestAWatchSucceedsOnlyByEndingOnTime(t *testing.T) {
	const length = 200 * time.Millisecond
	for _, asProtobuf := range []bool{true, false} {
		added := frame(t, "ADDED", new(pod("a", "5")), asProtobuf)
		expired := frame(t, "ERROR", &metav1.Status{Code: http.StatusGone}, asProtobuf)
		for name, test := range map[string]struct {
			then          []byte
			pause, window time.Duration
			grace         time.Duration
			want          string
		}{
			"on time":         {pause: length, window: length, grace: time.Minute},
			"early":           {window: time.Minute, want: ErrEndedEarly.Error()},
			"never":           {pause: time.Hour, window: length, grace: time.Second, want: ErrSilent.Error()},
			"within an event": {then: added[:len(added)/2], pause: length, window: length, grace: time.Minute, want: ErrCutOff.Error()},
			"with an error":   {then: expired, window: time.Minute, want: "the API server answered 410 Gone"},
		} {
			t.Run(fmt.Sprint(name, " protobuf=", asProtobuf), func(t *testing.T) {
				t.Parallel()
				g := NewWithT(t)
				client := serve(t, func(w http.ResponseWriter, r *http.Request) {
					if asProtobuf {
						w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
					}
					_, _ = w.Write(added)
					_, _ = w.Write(test.then)
					_ = http.NewResponseController(w).Flush()
					paused, cancel := context.WithTimeout(r.Context(), test.pause)
					defer cancel()
					<-paused.Done()
				})
				var seen []Identity
				err := client.Watch(t.Context(), pods, Window{Length: test.window, Grace: test.grace}, func(e Event) { seen = append(seen, e.Identity) })
				g.Expect(seen).To(Equal([]Identity{{"shop", "a", "5"}}))
				if test.want == "" {
					g.Expect(err).NotTo(HaveOccurred())
				} else {
					g.Expect(Describe(err)).To(Equal(test.want))
				}
			})
		}
	}
}

func TestARefusalKeepsItsCodeMessageAndPause(t *testing.T) {
	g := NewWithT(t)
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3")
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = w.Write(encode(t, &metav1.Status{Message: "storage is (re)initializing"}, true))
	})
	err := client.Get(t.Context(), "/metrics", Text, func(io.Reader) error { return nil })
	g.Expect(err).To(MatchError("storage is (re)initializing"))
	g.Expect(Code(err)).To(Equal(http.StatusServiceUnavailable))
	g.Expect(RetryAfter(err)).To(Equal(3 * time.Second))
	g.Expect(Transient(err)).To(BeTrue())
}

func FuzzReadPage(f *testing.F) {
	for _, asProtobuf := range []bool{true, false} {
		f.Add(encode(f, list("7", "", pod("a", "1")), asProtobuf), asProtobuf)
	}
	f.Fuzz(func(t *testing.T, data []byte, asProtobuf bool) {
		meta, err := readPage(bytes.NewReader(data), asProtobuf, func(item Item) error {
			_, err := item.Identify()
			return err
		})
		if err == nil && meta.ResourceVersion == "" {
			t.Error("a list with no resource version was accepted")
		}
	})
}

func TestWithoutDropsOneFieldAndKeepsDamage(t *testing.T) {
	const statusField, imagesField = 3, 8
	g := NewWithT(t)
	node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n"}, Status: corev1.NodeStatus{
		Phase: corev1.NodeRunning, Images: []corev1.ContainerImage{{SizeBytes: 1}, {SizeBytes: 2}}, VolumesInUse: []corev1.UniqueVolumeName{"v"},
	}}
	whole, err := node.Marshal()
	g.Expect(err).NotTo(HaveOccurred())
	node.Status.Images = nil
	g.Expect(node.Marshal()).To(Equal(Without(whole, statusField, imagesField)))
	for length := range whole {
		if new(corev1.Node).Unmarshal(whole[:length]) != nil {
			g.Expect(new(corev1.Node).Unmarshal(Without(whole[:length], statusField, imagesField))).NotTo(Succeed(), "cut at %d", length)
		}
	}
}
