package classify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/distribution/reference"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
)

var pullRules = rules[cause.ID]{
	when(cause.NodeDiskFull, "no space left on device", "disk quota exceeded", "not enough space on the disk"),
	when(cause.ImagePullThrottled, "pull qps exceeded"),
	when(cause.ImageNameInvalid, "invalid reference format", "invalid checksum digest", "must be lowercase", "short-name*did not resolve", "short name mode is enforcing"),
	when(cause.ImagePlatformMismatch, "no match for platform", "no matching manifest for", "no image found in manifest list", "no image found in image index",
		"cannot be used on this platform", "does not match the specified platform", "does not provide the specified platform", "incompatible with a*host"),
	when(cause.ImageFormatUnsupported, "schema 1", "schema1", "prettyjws", "unsupported*media type", "unsupported*mediatype", "unsupported manifest",
		"unsupported image-specific operation", "mismatched image rootfs", "unsupported schema version", "unexpected media type application", "media type*no longer supported"),
	when(cause.RegistryRateLimited, "toomanyrequests", "too many requests", "rate limit", "rate exceeded", " 429 ", "egress is over the account limit", "data limit exceeded"),
	when(cause.ImageNotFound, "manifest unknown", "manifest_unknown", "name unknown", "name_unknown", "manifest for*not found", "was deleted or has expired"),
	when(cause.RegistryTLSError, "x509:", "http response to https client", " tls: ", "certificate verify failed"),
	when(cause.RegistryUnreachable, " 500 ", " 502 ", " 503 ", " 504 ", " 520 ", " 521 ", " 522 ", " 524 ", "service unavailable", "bad gateway", "gateway time", "internal server error"),
	// Where several credentials were tried, "not found" comes from the one that got in.
	when(cause.ImageNotFound, ": not found", "404 not found"),
	when(cause.RegistryUnreachable, "dial tcp", "no such host", "connection refused", "connection reset", "no route to host", "network is unreachable", "proxyconnect",
		"handshake timeout", "i/o timeout", "awaiting headers", "awaiting response headers", "waiting for connection", "server misbehaving", "connection timed out", "registryunavailable"),
	when(cause.ImageAccessDenied, "unauthorized", "authentication required", "access denied", "denied:", "is denied", " 401 ", " 403 ", "no basic auth credentials", "insufficient_scope",
		"authorization failed", "authentication failed", "not authorized", "unable to retrieve auth token", "token has expired", "incorrect username or password", "docker login", ": denied", "= denied"),
	when(cause.RegistryUnreachable, "failed to do request", "pinging container registry", "pinging docker registry", ": eof", "unexpected eof"),
	when(cause.ImageAccessDenied, "forbidden", "failed to authorize"),
	when(cause.ImageNotFound, "not found", " 404 ", "does not exist", "no such image", "not known to registry"),
	when(cause.ImagePullSlow, "deadline exceeded", "deadlineexceeded", "context canceled", "no progress", "timed out", "timeout"),
}

var imageWaits = map[string]cause.ID{
	"ErrImagePull": "", "ImagePullBackOff": "", "ImageInspectError": "", "SignatureValidationFailed": cause.ImageUnknown,
	"InvalidImageName": cause.ImageNameInvalid, "ErrImageNeverPull": cause.ImageNeverPull, "RegistryUnavailable": cause.RegistryUnreachable,
}

var absentSecrets = regexp.MustCompile(`pull secrets \(([^)]*)\)`)

// imageRef is an image reference in parts. Only text is set if it does not parse.
type imageRef struct{ text, registry, path, version string }

func parseImage(text string) imageRef {
	image := imageRef{text: text}
	parsed, err := reference.ParseDockerRef(text)
	if err != nil {
		return image
	}
	image.registry, image.path = reference.Domain(parsed), reference.Path(parsed)
	image.version = parsed.String()[len(parsed.Name())+1:]
	return image
}

// pullCause matches a pull error after cutting out the image's own name, wherever it appears.
func pullCause(message, image string) cause.ID {
	repository, tag := image, "latest"
	if i := strings.LastIndexAny(image, ":@"); i > strings.LastIndex(image, "/") {
		repository, tag = image[:i], image[i+1:]
	}
	host, _, hasHost := strings.Cut(repository, "/")
	hostname, _, _ := strings.Cut(host, ":")
	words := strings.Fields(strings.NewReplacer(`"`+image+`"`, "", `"`, " ", "(", " ( ", ")", " ) ", "]", " ] ").Replace(message))
	for i, word := range words {
		bare := strings.TrimRight(word, ":,")
		path := strings.Contains(word, "/") && word != "i/o" && !strings.HasPrefix(word, "application/")
		afterManifest := i > 0 && strings.Contains(words[i-1], "manifest") && bare == tag
		if path || afterManifest || bare == repository+":"+tag || hasHost && strings.Contains(hostname, ".") && strings.HasPrefix(bare, hostname) {
			words[i] = "_" + word[len(bare):]
		} else if len(bare) == 3 && bare[0] >= '4' && bare[0] <= '5' {
			words[i] = bare
		}
	}
	return pullRules.matchOr(strings.Join(words, " ")+" ", cause.ImageUnknown)
}

func (q *inquiry) image(c container) *diagnosis {
	id, isImageWait := imageWaits[c.Waiting.Reason]
	if !isImageWait {
		return nil
	}
	image, all := q.containerSpec(c).Image, q.containerEvents(c)
	failures := all.of("Failed", "FailedPullImage", "InspectFailed").saying("failed to pull image", "failed to inspect image")
	text := c.Waiting.Message
	if id == "" {
		id = pullCause(text, image)
		// The status may hold only the back-off, or a passing error that hides the lasting one.
		passing := []cause.ID{cause.ImageUnknown, cause.ImagePullThrottled, cause.ImagePullSlow}
		for _, event := range failures {
			if other := pullCause(event.Message, image); slices.Contains(passing, id) && (id == cause.ImageUnknown || !slices.Contains(passing, other)) {
				id, text = other, event.Message
			}
		}
	}
	absent := all.of("FailedToRetrieveImagePullSecret").newest()
	if id == cause.ImageAccessDenied && absent != nil {
		id = cause.PullSecretMissing
	}
	return &diagnosis{cause: id, since: cmp.Or(failures.first(), waitingSince(c)), last: failures.last(), tell: func(s *story) {
		s.leadsTo("%s is in %s", c.title(), c.Waiting.Reason)
		if text != "" {
			s.note("Pull error: %s", text)
		}
		tellImage(s, c, parseImage(image), text, absent)
	}}
}

// waitingSince estimates when a container began to wait.
func waitingSince(c container) cluster.Time {
	if c.Exit != nil && c.Exit.Finished != 0 {
		return cluster.Earliest(c.Exit.Finished, c.pod.ReadyChanged)
	}
	return max(c.pod.Scheduled, c.pod.ReadyChanged)
}

func tellImage(s *story, c container, image imageRef, text string, absent *cluster.Event) {
	registry := named("registry", image.registry)
	sharedFault := func(fault string) {
		s.say("%s cannot pull %s: %s.", c.title(), image.text, fault)
		s.share("Registry", image.registry, "Images cannot be pulled: "+fault+".")
	}
	switch s.Cause {
	case cause.ImageNotFound:
		s.say("Image %s of %s does not exist: %s has no such repository or version.", image.text, c, registry)
		s.advise("Push %s, or set the image of %s to one that exists.", image.text, c)
	case cause.ImageAccessDenied:
		sharedFault(registry + " denies access")
		tellDeniedPull(s, c, image)
	case cause.PullSecretMissing:
		names := capture(absentSecrets, absent.Message)
		s.cite(absent)
		s.say("The pull of %s is denied, and pull secret %s does not exist in namespace %s.", image.text, names, s.Namespace)
		s.advise("Create the secret, with the registry's credentials in REGISTRY_USER and REGISTRY_PASSWORD.")
		first, _, _ := strings.Cut(names, ",")
		s.Fix.Command = s.createPullSecret(first, image)
	case cause.RegistryUnreachable:
		sharedFault(registry + " cannot be reached, as " + networkFault(text))
	case cause.RegistryTLSError:
		sharedFault(registry + " is not trusted, as " + networkFault(text))
	case cause.RegistryRateLimited:
		sharedFault("the rate limit of " + registry + " is used up")
	case cause.ImageNameInvalid:
		s.say("%s has the image reference %s, which is not valid.", c.title(), image.text)
		if corrected := strings.ToLower(strings.TrimSpace(image.text)); corrected != image.text && parseImage(corrected).registry != "" {
			s.advise("Image names are lower case, with no spaces: use %s.", corrected)
			s.patchContainer(c.Name, corrected, "image")
		}
	case cause.ImagePlatformMismatch:
		s.say("Image %s of %s has no build for %s.", image.text, c, platformOf(c.pod))
	case cause.ImageNeverPull:
		s.say("Image %s of %s is not on the node, and its pull policy is Never.", image.text, c)
		s.advise("Load the image onto the node, or let the kubelet pull it.")
		s.patchContainer(c.Name, "IfNotPresent", "imagePullPolicy")
	case cause.ImagePullSlow:
		s.say("The pull of %s for %s runs out of time.", image.text, c)
	case cause.ImagePullThrottled:
		s.say("The pull of %s is held back by the kubelet's own registryPullQPS limit.", image.text)
	case cause.ImageFormatUnsupported:
		s.say("Image %s of %s has a format that the runtime does not support.", image.text, c)
	case cause.NodeDiskFull:
		tellDiskFull(s, "image "+image.text)
	default:
		s.say("%s cannot pull %s.", c.title(), image.text)
		if !mentions(text, "failed", "error") {
			s.say("The error is no longer on record.")
		}
		s.advise("To see the error, run this on the pod's node:")
		s.Fix.Command = shell("crictl", "pull", operand(image.text))
	}
}

func tellDeniedPull(s *story, c container, image imageRef) {
	var secrets []string
	for _, secret := range s.q.spec(c.pod.Shape).ImagePullSecrets {
		secrets = append(secrets, secret.Name)
	}
	switch pulledBefore := s.q.pulledBefore(c, image); {
	case pulledBefore && secrets != nil:
		s.say("This repository was pulled before, so the credentials in Secret %s have probably expired.", list(secrets, 3))
		s.advise("Renew Secret %s, with fresh credentials in REGISTRY_USER and REGISTRY_PASSWORD.", secrets[0])
		s.Fix.Command = s.createPullSecret(secrets[0], image) + " --dry-run=client -o yaml | kubectl apply -f -"
	case pulledBefore:
		s.say("This repository was pulled before, and the pod has no pull secret.")
		s.advise("Check that the nodes' own registry credentials have not expired, and that the repository has not become private.")
	case secrets != nil:
		s.advise("Check the repository name, then that Secret %s holds valid credentials for %s.", list(secrets, 3), image.registry)
	default:
		s.say("The pod has no pull secret.")
		s.advise("Check the repository name. If it is private, add a pull secret for %s to imagePullSecrets, or grant the nodes access.", image.registry)
	}
}

func (s *story) createPullSecret(name string, image imageRef) string {
	server := image.registry
	if server == "docker.io" {
		server = "https://index.docker.io/v1/"
	}
	return s.kubectl("create", "secret", "docker-registry", operand(name), "--docker-server="+server) +
		` --docker-username="$REGISTRY_USER" --docker-password="$REGISTRY_PASSWORD"`
}

// pulledBefore looks for a container of this workload that has run an image from the same repository.
func (q *inquiry) pulledBefore(c container, image imageRef) bool {
	checked := map[*cluster.Shape]bool{}
	for pod := range q.owner.AllPods() {
		if c.index >= len(pod.Containers) || checked[pod.Shape] {
			continue
		}
		if other := containerAt(pod, c.index); other.RunningSince != 0 || other.Exit != nil {
			checked[pod.Shape] = true
			if ran := parseImage(q.containerSpec(other).Image); ran.registry == image.registry && ran.path == image.path {
				return true
			}
		}
	}
	return false
}

func platformOf(pod *cluster.Pod) string {
	if pod.Host == nil || pod.Host.Node == nil || pod.Host.Node.Labels["kubernetes.io/arch"] == "" {
		return "the node's platform"
	}
	labels := pod.Host.Node.Labels
	return "the node's platform, " + cmp.Or(labels["kubernetes.io/os"], "linux") + "/" + labels["kubernetes.io/arch"]
}

// normalPull is how long a pull may take before it is worth showing.
const normalPull = 3 * time.Minute

func (q *inquiry) slowPull(c container, pulling *cluster.Event) *diagnosis {
	if !q.overdue(pulling.First, normalPull) {
		return nil
	}
	return &diagnosis{cause: cause.ImagePullSlow, container: c.Name, since: pulling.First, tell: func(s *story) {
		image := parseImage(q.containerSpec(c).Image)
		s.leadsTo("%s is waiting for its image", c.title())
		s.say("The pull of %s for %s has neither finished nor failed.", image.text, c)
		s.note("The pull began at %s.", pulling.First.Std().Format(time.RFC3339))
		s.share("Registry", image.registry, "Pulls from "+named("registry", image.registry)+" neither finish nor fail.")
	}}
}
