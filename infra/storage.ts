import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { Grant, type IGrantable } from "aws-cdk-lib/aws-iam";
import {
  BlockPublicAccess,
  Bucket,
  BucketEncryption,
  type CfnBucket,
  HttpMethods,
  type IBucket,
  type LifecycleRule,
} from "aws-cdk-lib/aws-s3";
import { Construct } from "constructs";

/** The archive bucket, which holds the originals, and the state bucket, which holds catalog/ and derived/. */
export class Storage extends Construct {
  readonly archive: IBucket;
  readonly state: IBucket;
  readonly #originals: string;

  constructor(scope: Construct, id: string, { archivePrefix }: { archivePrefix: string }) {
    super(scope, id);
    const archive = this.#bucket("Archive", []);
    // `eventBridgeEnabled` would do this through a helper function with rights of its own.
    (archive.node.defaultChild as CfnBucket).notificationConfiguration = {
      eventBridgeConfiguration: { eventBridgeEnabled: true },
    };
    this.archive = archive;
    this.state = this.#bucket("State", [
      { prefix: "derived/", noncurrentVersionExpiration: Duration.days(1), expiredObjectDeleteMarker: true },
    ]);
    // IAM reads these three as wildcards and variables unless they are wrapped.
    this.#originals = archive.arnForObjects(`${archivePrefix.replace(/[*?$]/g, (sign) => `\${${sign}}`)}*`);
  }

  /** The only right to originals that Storage gives. */
  grantReadOriginals(grantee: IGrantable): void {
    // Without ListBucket on the whole bucket, an absent key answers 403 and not 404.
    allow(grantee, ["s3:ListBucket"], [this.archive.bucketArn]);
    allow(grantee, ["s3:GetObject", "s3:GetObjectVersion"], [this.#originals]);
  }

  grantReadCatalog(grantee: IGrantable): void {
    allow(grantee, ["s3:ListBucket"], [this.state.bucketArn]);
    allow(grantee, ["s3:GetObject"], [this.#state("catalog")]);
  }

  grantReadThumbnails(grantee: IGrantable): void {
    allow(grantee, ["s3:GetObject"], [this.#state("derived/thumbnails")]);
  }

  grantReadCopies(grantee: IGrantable): void {
    allow(grantee, ["s3:GetObject", "s3:GetObjectVersion"], [this.#state("derived/copies")]);
  }

  /** The catalog can be written to but not deleted from, and its old versions are out of reach. */
  grantReadWriteState(grantee: IGrantable): void {
    this.grantReadCatalog(grantee);
    allow(grantee, ["s3:PutObject"], [this.#state("catalog")]);
    allow(
      grantee,
      ["s3:GetObject", "s3:GetObjectVersion", "s3:PutObject", "s3:AbortMultipartUpload", "s3:DeleteObject"],
      [this.#state("derived")],
    );
  }

  #state(folder: string): string {
    return this.state.arnForObjects(`${folder}/*`);
  }

  #bucket(id: string, lifecycleRules: LifecycleRule[]): Bucket {
    return new Bucket(this, id, {
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      encryption: BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      versioned: true,
      removalPolicy: RemovalPolicy.RETAIN,
      lifecycleRules: [{ abortIncompleteMultipartUploadAfter: Duration.days(7) }, ...lifecycleRules],
      cors: [
        {
          // The URL's signature authorises a read. Naming the replay host here would be a dependency cycle.
          allowedOrigins: ["*"],
          allowedMethods: [HttpMethods.GET, HttpMethods.HEAD],
          allowedHeaders: ["Range"],
          exposedHeaders: ["Content-Range", "Accept-Ranges"],
          maxAge: 3600,
        },
      ],
    });
  }
}

function allow(grantee: IGrantable, actions: string[], resourceArns: string[]): void {
  Grant.addToPrincipal({ grantee, actions, resourceArns });
}
