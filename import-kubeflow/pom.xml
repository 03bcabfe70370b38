<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.taorun</groupId>
    <artifactId>taorun-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>taorun-import-kubeflow</artifactId>
  <description>Turns the manifests of Kubeflow's jobs and of plain Jobs into job files.</description>

  <properties>
    <maven.javadoc.skip>false</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.taorun</groupId>
      <artifactId>taorun-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
    </dependency>
  </dependencies>
</project>
