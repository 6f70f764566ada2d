# Two replicas behind a Service. Build the image from the Dockerfile and put its name below, then:
#   kubectl create secret generic topicgate --from-literal=database-url=postgres://... --from-literal=kafka-password=...
#   kubectl apply -f topicgate.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: topicgate
data:
  topicgate.yaml: |
    listen: 0.0.0.0:8080
    public_url: https://topics.example.com
    database_url_file: ../secrets/database-url
    clusters:
      - name: prod
        brokers: [kafka.example.com:9093]
        tls: true
        sasl: {mechanism: scram-sha-512, username: topicgate, password_file: ../secrets/kafka-password}
        delete_grace: 24h
    auth:
      oidc:
        - {issuer: "https://login.example.com", audience: topicgate, client_id: topicgate, subject_claim: email, groups_claim: groups}
      grants:
        - {to: ["group:platform"], role: admin}
        - {to: ["group:developers"], role: requester}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: topicgate
spec:
  replicas: 2
  selector:
    matchLabels: {app: topicgate}
  template:
    metadata:
      labels: {app: topicgate}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: topicgate
          image: registry.example.com/topicgate:VERSION
          args: [--config, /etc/topicgate/config/topicgate.yaml]
          env:
            - {name: GOMEMLIMIT, value: 400MiB}
          ports:
            - {name: http, containerPort: 8080}
          # Migrations run before the port opens.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          # The Service needs a moment to stop sending requests here.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/topicgate/config, readOnly: true}
            - {name: secrets, mountPath: /etc/topicgate/secrets, readOnly: true}
      volumes:
        - {name: config, configMap: {name: topicgate}}
        - {name: secrets, secret: {secretName: topicgate, defaultMode: 0440}}
---
apiVersion: v1
kind: Service
metadata:
  name: topicgate
spec:
  selector: {app: topicgate}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: topicgate
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: topicgate}
