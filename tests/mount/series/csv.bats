#!/usr/bin/env bats
# CSV files written to raw/.

load helpers

# like_clean TEXT [VIEW]: the text gives the same points as a clean file.
like_clean() {
    send "$1" "$DB/raw/${2:-.}/m.csv"
    shows raw/m.csv time,room,temp 00:00:00,Café,20.5 00:01:00,hall,-3
    ctl drop m
}

append() {
    printf %b "$1" >>"$DB/raw/$2"
}

@test "cp makes a measurement, >> adds to it and > is refused" {
    printf 'room,Timestamp,temp\nhall,2024-01-01 00:00:00,20\n' >in.csv
    cp in.csv "$DB/raw/m.csv"
    append 'time,temp,room,note\n2024-01-01T00:01Z,21,101,warm\n' m.csv
    append '2024-01-01T00:02Z,22\n' header=time,temp/m.csv
    refused 'add to it with >>' cp in.csv "$DB/raw/m.csv"
    shows raw/m.csv time,room,note,temp 00:00:00,hall,,20 00:01:00,101,warm,21 00:02:00,,,22
    refused 'it can only be read' cp in.csv "$DB/1m/m.csv"
}

@test "files as people save them" {
    like_clean '\xef\xbb\xbftime,room,temp\r\n2024-01-01,Café,20.5\r\n2024-01-01 00:01,hall,-3'
    like_clean 'Readings\n\nDATE;room;temp\n2024-01-01;Café;20,5\n\n2024-01-01 00:01;"hall";-3\n;;\n'
    like_clean "when\troom\ttemp\n$T0\tCafé\t20.50\nwhen\troom\ttemp\n$((T0 + 60))\thall\t-3\n"
    like_clean 'time, room, temp\n2024-01-01 01:00, Caf\xe9, 20.5\n2024-01-01 01:01, hall, -3\n' tz=Europe%2FParis/encoding=latin1
    like_clean 'temp,room,at\n20.5,Café,1704067200000\n-3,hall,1704067260000\n' time=at
}

@test "columns get their types from their values" {
    send 'time,big,code,flag,late,n,region\n1,1,007,true,,NA,NA\n2,9007199254740993,010,FALSE,null,2,EU\n3,,,,1.5,3,EU\n' "$DB/raw/m.csv"
    shows raw/m.lp 'm,code=007,region=NA big=1i,flag=true 1' \
        'm,code=010,region=EU big=9007199254740993i,flag=false,n=2 2' 'm,region=EU late=1.5,n=3 3'
    send 'time,id,n,note\n1,5,6,7\n' "$DB/raw/tags=id/types=n:unsigned,note:string/n.csv"
    shows raw/n.lp 'n,id=5 n=6u,note="7" 1'
}

@test "what cannot be stored as it was meant is refused" {
    refused 'line 4: "oops" in the column "v"' send 'time,v\n1,1\n2,2\n3,oops\n' "$DB/raw/a.csv"
    shows raw/a.lp 'a v=1 1' 'a v=2 2'
    refused 'would lose digits' append 'time,v\n4,9007199254740993\n' a.csv
    refused '"1,234.5" in the column "v"' send 'time,v,w\n1,"1,234.5",1\n' "$DB/raw/b.csv"
    refused '"01/02/2024" is not a time' send 'date,v\n01/02/2024,1\n' "$DB/raw/b.csv"
    refused "spreadsheet's number for a date" send 'date,v\n45304,1\n' "$DB/raw/b.csv"
    refused "spreadsheet's number for a date" send 'date,v\n45304.375,1\n' "$DB/raw/b.csv"
    for date in 1999 20240131 20240131093000; do
        refused 'a year, or a date without dashes' send "date,v\n$date,1\n" "$DB/raw/b.csv"
    done
    refused 'may mean thousands' send 'time;v;w\n1;1.200;0,5\n' "$DB/raw/b.csv"
    refused 'no column holds numbers' send 'time,v\n1,text\n' "$DB/raw/b.csv"
    refused 'tags=: the header has no column "x"' send 'time,v\n1,1\n' "$DB/raw/tags=x/b.csv"
    same "$(ls "$DB/raw")" a.csv
}

@test "a lone line is reported, and so are rows that overwrite" {
    echo '2024-01-01,5' >>"$DB/raw/m.csv"
    logged 'was taken for the header'
    send 'time,id,v\n1,1,5\n2,1,5\n1,2,6\n2,2,6\n' "$DB/raw/m.csv"
    logged '2 records overwrote earlier ones of the same import; to keep them apart, name the columns'
}

@test "rows that overwrite are reported however far apart they are" {
    remount -o memory=16M
    awk 'BEGIN { print "time,id,v"; for (i = 0; i < 200000; i++) print i % 100000 "," int(i / 100000) ",1" }' >in
    cp in "$DB/raw/m.csv"
    logged 'records overwrote earlier ones'
}

@test "an export reads back as itself" {
    lp 'm,v=clash,time=t v=0.1,time=2,b=true @0' 'm,v=x\,y v=1e-300,b=false @1'
    cp "$DB/raw/m.csv" out.csv
    cp out.csv "$DB/raw/copy.csv"
    cmp out.csv "$DB/raw/copy.csv"
    same "$(head -n 1 out.csv)" time,tag.time,tag.v,b,field.time,v
}
