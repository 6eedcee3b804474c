# Runs a job as a Kubernetes indexed Job, in which each pod takes a share of the runs.
#
# The volume claim shoal-work must allow ReadWriteMany and file locks, as NFS 4 does. Put the folder from `make dist` on it
# as shoal/, and the job as sweep.json. Then: kubectl apply -f deploy/kubernetes.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: shoal-sweep
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      # A pod that was evicted goes on from its checkpoints.
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      # The job file is wrong, for every shard alike.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 60
      containers:
        - name: shoal
          # Any image whose glibc is as new as the build's. Videos also need ffmpeg.
          image: debian:stable-slim
          command: [/data/shoal/shoal, run, /data/sweep.json, --out, /data/out, --device, gpu]
          env:
            # Kubernetes tells a pod its index, but not this. It must equal `completions`.
            - {name: SHOAL_SHARDS, value: "8"}
            # Without `graphics`, the container gets no EGL driver.
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "graphics,compute,utility"}
          resources:
            limits: {nvidia.com/gpu: 1}
          volumeMounts:
            - {name: work, mountPath: /data}
      volumes:
        - name: work
          persistentVolumeClaim: {claimName: shoal-work}
