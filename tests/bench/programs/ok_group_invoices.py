import csv


def by_customer(path):
    customers = {}
    with open(path, newline="") as f:
        for row in csv.DictReader(f):
            cid = row["customer_id"]
            if cid not in customers:
                customers[cid] = {"name": row["customer_name"], "total": 0.0}
            customers[cid]["total"] += float(row["amount"])
    return customers


if __name__ == "__main__":
    print(by_customer("invoices.csv"))
