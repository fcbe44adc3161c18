{{- if .Values.loadTest.enabled }}
{{- $transport := .Values.loadTest.transport | default "grpc" }}
{{- if not (has $transport (list "grpc" "websocket" "udp")) }}
{{- fail "loadTest.transport must be grpc, websocket or udp" }}
{{- else if and (eq $transport "websocket") (not (include "posecast.websocket" .)) }}
{{- fail "loadTest.transport=websocket needs websocket.enabled=true" }}
{{- else if and (eq $transport "udp") (not (and (include "posecast.udp" .) .Values.udp.host)) }}
{{- fail "loadTest.transport=udp needs udp.enabled=true, and a udp.host that pods can reach" }}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  # A Job cannot be changed, so each revision has its own.
  name: {{ .Release.Name }}-loadtest-{{ .Release.Revision }}
  labels: {{- include "posecast.labels" (list . "loadtest") | nindent 4 }}
spec:
  backoffLimit: 0
  activeDeadlineSeconds: {{ int .Values.loadTest.deadlineSeconds }}
  template:
    metadata:
      labels: {{- include "posecast.labels" (list . "loadtest") | nindent 8 }}
    spec:
      {{- include "posecast.pod" . | nindent 6 }}
      restartPolicy: Never
      initContainers:
        - name: wait
          image: {{ .Values.image | quote }}
          command:
            - sh
            - -c
            - for server; do until posecast status --once "$server"; do sleep 2; done; done
            - wait
            - {{ .Release.Name }}:7420
            {{- range until (int .Values.shards) }}
            - {{ $.Release.Name }}-shard-{{ . }}.{{ $.Release.Name }}-shard:7420
            {{- end }}
          env: &credentials
            - {name: POSECAST_CA, value: /credentials/ca.crt}
            - {name: POSECAST_SERVER_NAME, value: posecast}
            - name: POSECAST_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ .Values.loadTest.tokenSecret | quote }}, key: token}
          volumeMounts: &mounts
            - {name: credentials, mountPath: /credentials, readOnly: true}
          {{- include "posecast.container" . | nindent 10 }}
      containers:
        - name: loadtest
          image: {{ .Values.image | quote }}
          args:
            - loadtest
            - --target={{ .Release.Name }}:7420
            {{- if eq $transport "websocket" }}
            - --transport=websocket
            - --websocket={{ .Release.Name }}:7422
            {{- else if eq $transport "udp" }}
            - --transport=udp
            {{- end }}
            {{- range .Values.loadTest.args }}
            - {{ . | quote }}
            {{- end }}
          env: *credentials
          volumeMounts: *mounts
          resources: {{- toYaml .Values.loadTest.resources | nindent 12 }}
          {{- include "posecast.container" . | nindent 10 }}
      volumes:
        - name: credentials
          secret:
            secretName: {{ .Values.credentials | quote }}
            items: [{key: ca.crt, path: ca.crt}]
{{- end }}
