<?xml version="1.0" encoding="UTF-8"?>
<!-- It has no parent, so that importing it fixes the versions of taorun's modules and of nothing else. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.taorun</groupId>
  <artifactId>taorun-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <description>The versions of taorun's modules.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-platform-kubernetes</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-platform-local</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-launcher-torchrun</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-storage-s3</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-storage-hub</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-runner</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-http</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.taorun</groupId>
        <artifactId>taorun-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <!-- This module comes first in the build, so "mvn spotless:apply" looks the prefix up here. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
