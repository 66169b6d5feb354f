# The test servers in containers, as another way than `npm run services`: docker compose up --wait
# UNTRIED: this file has never been run. Its S3 server is MinIO; the tests have only met Ceph's.
services:
  opensearch:
    image: opensearchproject/opensearch:2.19.1
    environment:
      discovery.type: single-node
      # As on small AWS nodes.
      http.max_content_length: 10mb
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    healthcheck:
      test: curl -sf "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"
      interval: 3s
      retries: 40
  s3:
    image: quay.io/minio/minio
    command: server /data
    environment:
      MINIO_ROOT_USER: testkey
      MINIO_ROOT_PASSWORD: testsecret
    ports: ["127.0.0.1:7480:9000"]
