apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-proxy
  labels: {{- include "posecast.labels" (list . "proxy") | nindent 4 }}
data: {{- include "posecast.haproxy" . | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "posecast.labels" (list . "proxy") | nindent 4 }}
spec:
  type: {{ .Values.proxy.serviceType }}
  selector: {{- include "posecast.labels" (list . "proxy") | nindent 4 }}
  ports:
    - {name: grpc, port: 7420}
    {{- if include "posecast.websocket" . }}
    - {name: websocket, port: 7422}
    {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-proxy
  labels: {{- include "posecast.labels" (list . "proxy") | nindent 4 }}
spec:
  replicas: {{ int .Values.proxy.replicas }}
  selector:
    matchLabels: {{- include "posecast.labels" (list . "proxy") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "posecast.labels" (list . "proxy") | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7421"
        # The checksum makes a change of shards or pins restart the proxy.
        checksum/config: {{ include "posecast.haproxy" . | sha256sum | quote }}
    spec:
      {{- include "posecast.pod" . | nindent 6 }}
      containers:
        - name: haproxy
          image: {{ .Values.proxy.image | quote }}
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: http, containerPort: 7421}
            {{- if include "posecast.websocket" . }}
            - {name: websocket, containerPort: 7422}
            {{- end }}
          # Kubernetes signals a pod while it is still taking it out of the Service.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /readyz, port: http}
          resources: {{- toYaml .Values.proxy.resources | nindent 12 }}
          {{- include "posecast.container" . | nindent 10 }}
          volumeMounts:
            - {name: config, mountPath: /usr/local/etc/haproxy, readOnly: true}
            # The whole Secret is mounted, since a subPath would never see a renewal.
            - {name: credentials, mountPath: /credentials, readOnly: true}
      volumes:
        - name: config
          configMap: {name: {{ .Release.Name }}-proxy}
        - name: credentials
          secret:
            secretName: {{ .Values.credentials | quote }}
            defaultMode: 288
            items: [{key: ca.crt, path: ca.crt}, {key: server.pem, path: server.pem}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "posecast.labels" (list . "proxy") | nindent 6 }}
