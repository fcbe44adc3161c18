{{- if include "posecast.udp" . }}
{{- if not (has .Values.udp.serviceType (list "NodePort" "LoadBalancer")) }}
{{- fail "udp.serviceType must be NodePort or LoadBalancer" }}
{{- end }}
{{- if not (regexMatch "^([A-Za-z0-9.-]|\\{shard\\})*$" .Values.udp.host) }}
{{- fail "udp.host must be a host's name or an IPv4 address, in which {shard} may stand for the shard's number" }}
{{- end }}
{{- range until (int .Values.shards) }}
{{- $port := add (int $.Values.udp.firstPort) . }}
---
# HAProxy does not carry UDP, so each shard has a port of its own.
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-udp-{{ . }}
  labels: {{- include "posecast.labels" (list $ "shard") | nindent 4 }}
  {{- with $.Values.udp.annotations }}
  annotations: {{- toYaml . | replace "{shard}" (toString (sub $port (int $.Values.udp.firstPort))) | nindent 4 }}
  {{- end }}
spec:
  type: {{ $.Values.udp.serviceType }}
  selector:
    statefulset.kubernetes.io/pod-name: {{ $.Release.Name }}-shard-{{ . }}
  ports:
    - name: udp
      protocol: UDP
      port: {{ $port }}
      targetPort: 7423
      {{- if eq $.Values.udp.serviceType "NodePort" }}
      nodePort: {{ $port }}
      {{- end }}
{{- end }}
{{- end }}
