apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-shard
  labels: {{- include "posecast.labels" (list . "shard") | nindent 4 }}
spec:
  clusterIP: None
  # No other pod can stand in for a shard, so its name should lead to it as soon as it has an address.
  publishNotReadyAddresses: true
  selector: {{- include "posecast.labels" (list . "shard") | nindent 4 }}
  ports:
    - {name: grpc, port: 7420}
    - {name: http, port: 7421}
    {{- if include "posecast.websocket" . }}
    - {name: websocket, port: 7422}
    {{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-shard
  labels: {{- include "posecast.labels" (list . "shard") | nindent 4 }}
spec:
  serviceName: {{ .Release.Name }}-shard
  replicas: {{ int .Values.shards }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "posecast.labels" (list . "shard") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "posecast.labels" (list . "shard") | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7421"
    spec:
      {{- include "posecast.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.graceSeconds 5 }}
      containers:
        - name: posecast
          image: {{ .Values.image | quote }}
          {{- if include "posecast.udp" . }}
          # Each shard advertises the Service that has its own number, which ends its pod's name.
          command:
            - sh
            - -c
            - |
              shard=${HOSTNAME##*-}
              host=`echo "$1" | sed "s/{shard}/$shard/g"`
              port=`expr "$2" + "$shard"`
              shift 2
              exec posecast "$@" --udp-advertise="$host:$port"
            - shard
            - {{ .Values.udp.host | quote }}
            - {{ int .Values.udp.firstPort | quote }}
          {{- end }}
          args:
            - serve
            - {{ .Values.folder | quote }}
            - --listen=0.0.0.0:7420
            - --http=0.0.0.0:7421
            - --state=/var/lib/posecast
            - --grace-seconds={{ int .Values.graceSeconds }}
            - --tls-cert=/credentials/server.crt
            - --tls-key=/credentials/server.key
            {{- range .Values.tokenKeys }}
            - {{ printf "--token-key=/credentials/%s" . | quote }}
            {{- end }}
            {{- if include "posecast.websocket" . }}
            - --websocket=0.0.0.0:7422
            {{- if kindIs "string" .Values.websocket.origins }}
            {{- fail "websocket.origins must be a list, such as {https://play.example.com} with --set" }}
            {{- end }}
            {{- range .Values.websocket.origins }}
            - {{ printf "--websocket-origin=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- if include "posecast.udp" . }}
            - --udp=0.0.0.0:7423
            # Clients expect the certificate that the proxy has shown them.
            - --udp-identity=/credentials/server.pem
            {{- end }}
          {{- with .Values.env }}
          env:
            {{- range $name, $value := . }}
            - {name: {{ $name | quote }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: http, containerPort: 7421}
            {{- if include "posecast.websocket" . }}
            - {name: websocket, containerPort: 7422}
            {{- end }}
            {{- if include "posecast.udp" . }}
            - {name: udp, containerPort: 7423, protocol: UDP}
            {{- end }}
          # A shard answers nothing while it loads its assets, and is alive but not ready while its worlds come back.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- include "posecast.container" . | nindent 10 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/posecast}
            - {name: credentials, mountPath: /credentials, readOnly: true}
      volumes:
        - name: credentials
          secret: {secretName: {{ .Values.credentials | quote }}, defaultMode: 288}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.storage.size | quote }}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}-shard
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "posecast.labels" (list . "shard") | nindent 6 }}
