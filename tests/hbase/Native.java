import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * HBase's own client, for tests to talk to. Each line of input is a command, a table and arguments,
 * separated by spaces, with \xHH for any byte. Each answer ends with a line "ok" or "error CAUSE".
 */
public class Native {
    private static void create(Admin admin, TableName name, byte[][] families) throws Exception {
        String namespace = name.getNamespaceAsString();
        if (!Arrays.asList(admin.listNamespaces()).contains(namespace))
            admin.createNamespace(NamespaceDescriptor.create(namespace).build());
        TableDescriptorBuilder table = TableDescriptorBuilder.newBuilder(name);
        for (byte[] family : families)
            table.setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(family)
                    .setCompressionType(Compression.Algorithm.GZ).setBlocksize(8192).build());
        admin.createTable(table.build());
    }

    /** Prints every version of every cell; with `raw`, the markers of deletes too. */
    private static void scan(Table table, boolean raw) throws Exception {
        try (ResultScanner rows = table.getScanner(new Scan().readAllVersions().setRaw(raw))) {
            for (Result row : rows) {
                for (Cell cell : row.rawCells())
                    System.out.println(Bytes.toStringBinary(row.getRow()) + "\t"
                            + Bytes.toStringBinary(CellUtil.cloneFamily(cell)) + ":"
                            + Bytes.toStringBinary(CellUtil.cloneQualifier(cell)) + "\t"
                            + Bytes.toStringBinary(CellUtil.cloneValue(cell)) + "\t"
                            + cell.getTimestamp());
            }
        }
    }

    private static long number(byte[] text) {
        return Long.parseLong(Bytes.toString(text));
    }

    private static void run(Admin admin, String command, Table table, byte[][] args)
            throws Exception {
        switch (command) {
        case "create" -> create(admin, table.getName(), args);
        case "describe" -> System.out.println(admin.getDescriptor(table.getName()));
        case "put" -> table.put(
                new Put(args[0]).addColumn(args[1], args[2], number(args[4]), args[3]));
        case "incr" -> System.out.println(
                table.incrementColumnValue(args[0], args[1], args[2], number(args[3])));
        case "scan" -> scan(table, false);
        case "raw" -> scan(table, true);
        case "flush" -> admin.flush(table.getName());
        case "compact" -> admin.majorCompact(table.getName());
        case "split" -> admin.splitRegionAsync(
                admin.getRegions(table.getName()).get(0).getRegionName(), args[0]).get();
        default -> throw new IllegalArgumentException(command);
        }
    }

    public static void main(String[] unused) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        try (Connection connection = ConnectionFactory.createConnection(HBaseConfiguration.create());
                Admin admin = connection.getAdmin()) {
            for (String line; (line = input.readLine()) != null;) {
                String[] words = line.split(" ");
                try (Table table = connection.getTable(TableName.valueOf(words[1]))) {
                    run(admin, words[0], table, Arrays.stream(words).skip(2)
                            .map(Bytes::toBytesBinary).toArray(byte[][]::new));
                    System.out.println("ok");
                } catch (Exception cause) {
                    System.out.println("error " + cause.toString().replace('\n', ' '));
                }
            }
        }
    }
}
