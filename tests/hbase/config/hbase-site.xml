<?xml version="1.0"?>
<!-- One small HBase on loopback. The ${cellfs.*} values are system properties that `server` sets. -->
<configuration>
  <property><name>hbase.tmp.dir</name><value>${cellfs.state}/data</value></property>
  <property><name>hadoop.tmp.dir</name><value>${cellfs.state}/data</value></property>
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>
  <property><name>hbase.io.compress.zstd.codec</name><value>org.apache.hadoop.hbase.io.compress.zstd.ZstdCodec</value></property>

  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>${cellfs.zookeeper}</value></property>
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.port</name><value>0</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.regionserver.port</name><value>0</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>
  <property><name>hbase.thrift.info.port</name><value>-1</value></property>

  <!-- A busy test machine can pause the process for longer than the default allows. -->
  <property><name>zookeeper.session.timeout.localHBaseCluster</name><value>300000</value></property>

  <!-- Tests make and drop hundreds of tables: keep each small, and notice sooner that it is done. -->
  <property><name>hbase.hregion.memstore.mslab.chunksize</name><value>262144</value></property>
  <property><name>hbase.procedure.remote.dispatcher.delay.msec</name><value>1</value></property>
  <property><name>hbase.assignment.dispatch.wait.msec</name><value>1</value></property>
  <property><name>hbase.client.pause</name><value>10</value></property>
  <property><name>hbase.master.wait.on.regionservers.interval</name><value>100</value></property>
  <property><name>hbase.master.wait.on.regionservers.timeout</name><value>100</value></property>
</configuration>
