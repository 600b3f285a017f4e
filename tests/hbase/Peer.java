import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.thrift2.generated.TColumn;
import org.apache.hadoop.hbase.thrift2.generated.TColumnValue;
import org.apache.hadoop.hbase.thrift2.generated.THBaseService;
import org.apache.hadoop.hbase.thrift2.generated.TPut;
import org.apache.hadoop.hbase.thrift2.generated.TResult;
import org.apache.hadoop.hbase.thrift2.generated.TScan;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/**
 * Peer PORT FILE.tsv: the benchmark's Java side, through the gateway and as a native client. It
 * holds the cells in memory, already parsed. Each line of input is a command and a table; each
 * answer is the microseconds that it took, and the bytes of the values that it read.
 */
public class Peer {
    private record Row(byte[] key, List<byte[]> qualifiers, List<byte[]> values) {}

    private static final byte[] FAMILY = Bytes.toBytes("f");
    private static final int BATCH_ROWS = 2000;

    private final List<Row> rows = new ArrayList<>();
    private final Connection connection;
    private final int port;

    private Peer(int port, Path file) throws Exception {
        this.port = port;
        connection = ConnectionFactory.createConnection(HBaseConfiguration.create());
        for (String line : Files.readAllLines(file)) {
            String[] fields = line.split("\t");
            byte[] key = Bytes.toBytes(fields[0]);
            if (rows.isEmpty() || !Bytes.equals(rows.get(rows.size() - 1).key, key))
                rows.add(new Row(key, new ArrayList<>(), new ArrayList<>()));
            rows.get(rows.size() - 1).qualifiers.add(Bytes.toBytes(fields[1].substring(2)));
            rows.get(rows.size() - 1).values.add(Bytes.toBytes(fields[2]));
        }
    }

    private void gatewayPut(THBaseService.Client client, ByteBuffer table) throws Exception {
        for (int first = 0; first < rows.size(); first += BATCH_ROWS) {
            List<TPut> puts = new ArrayList<>();
            for (Row row : rows.subList(first, Math.min(first + BATCH_ROWS, rows.size()))) {
                TPut put = new TPut().setRow(row.key);
                for (int i = 0; i < row.values.size(); i++)
                    put.addToColumnValues(new TColumnValue(ByteBuffer.wrap(FAMILY),
                            ByteBuffer.wrap(row.qualifiers.get(i)),
                            ByteBuffer.wrap(row.values.get(i))));
                puts.add(put);
            }
            client.putMultiple(table, puts);
        }
    }

    private long gatewayScan(THBaseService.Client client, ByteBuffer table) throws Exception {
        TScan scan = new TScan().setCaching(BATCH_ROWS);
        scan.addToColumns(new TColumn().setFamily(FAMILY));
        int scanner = client.openScanner(table, scan);
        long bytes = 0;
        for (List<TResult> page; !(page = client.getScannerRows(scanner, BATCH_ROWS)).isEmpty();) {
            for (TResult row : page) {
                for (TColumnValue cell : row.columnValues)
                    bytes += cell.value.remaining();
            }
        }
        client.closeScanner(scanner);
        return bytes;
    }

    private long throughGateway(String command, String name) throws Exception {
        try (TSocket socket = new TSocket("127.0.0.1", port)) {
            socket.open();
            THBaseService.Client client = new THBaseService.Client(new TBinaryProtocol(socket));
            ByteBuffer table = ByteBuffer.wrap(Bytes.toBytes(name));
            if (command.equals("gateway-scan"))
                return gatewayScan(client, table);
            gatewayPut(client, table);
            return 0;
        }
    }

    private void nativePut(TableName table) throws Exception {
        try (BufferedMutator mutator = connection.getBufferedMutator(table)) {
            for (Row row : rows) {
                Put put = new Put(row.key, true);
                for (int i = 0; i < row.values.size(); i++)
                    put.addColumn(FAMILY, row.qualifiers.get(i), row.values.get(i));
                mutator.mutate(put);
            }
        }
    }

    private long nativeScan(TableName table) throws Exception {
        long bytes = 0;
        try (ResultScanner scanner = connection.getTable(table).getScanner(new Scan())) {
            for (Result row : scanner) {
                for (Cell cell : row.rawCells())
                    bytes += cell.getValueLength();
            }
        }
        return bytes;
    }

    private long run(String command, String name) throws Exception {
        TableName table = TableName.valueOf(name);
        switch (command) {
        case "gateway-put", "gateway-scan":
            return throughGateway(command, name);
        case "native-scan":
            return nativeScan(table);
        case "native-put":
            nativePut(table);
            return 0;
        case "create":
            connection.getAdmin().createTable(TableDescriptorBuilder.newBuilder(table)
                    .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY)).build());
            return 0;
        case "flush":
            connection.getAdmin().flush(table);
            return 0;
        default:
            throw new IllegalArgumentException(command);
        }
    }

    public static void main(String[] args) throws Exception {
        Peer peer = new Peer(Integer.parseInt(args[0]), Path.of(args[1]));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {
            String[] words = line.split(" ");
            long start = System.nanoTime();
            long bytes = peer.run(words[0], words[1]);
            System.out.println((System.nanoTime() - start) / 1000 + " " + bytes);
        }
        peer.connection.close();
    }
}
