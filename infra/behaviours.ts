import {
  AllowedMethods,
  CachedMethods,
  CachePolicy,
  FunctionEventType,
  type IOrigin,
  OriginRequestPolicy,
  ViewerProtocolPolicy,
} from "aws-cdk-lib/aws-cloudfront";
import { FunctionUrlOrigin, OriginGroup } from "aws-cdk-lib/aws-cloudfront-origins";
import { FunctionUrlAuthType, type IFunction, InvokeMode } from "aws-cdk-lib/aws-lambda";
import { HAND_OVER_STATUS } from "../shared/config/hand-over.ts";
import { addressPacker } from "./address-packer.ts";

export const UNCACHED = {
  // Another site's script asks first before it sends a header such as Accept-Datetime.
  allowedMethods: AllowedMethods.ALLOW_GET_HEAD_OPTIONS,
  // Every answer rests on the access rules of the moment.
  cachePolicy: CachePolicy.CACHING_DISABLED,
  originRequestPolicy: OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
  // Compression would drop the Content-Length of a raw capture.
  compress: false,
};

/** The part of a behaviour that leads to a function, which then answers its distribution alone. */
export function behind(lambda: IFunction, invokeMode: InvokeMode) {
  const functionUrl = lambda.addFunctionUrl({ authType: FunctionUrlAuthType.AWS_IAM, invokeMode });
  return {
    origin: FunctionUrlOrigin.withOriginAccessControl(functionUrl),
    viewerProtocolPolicy: ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
    functionAssociations: [{ eventType: FunctionEventType.VIEWER_REQUEST, function: addressPacker(lambda) }],
  };
}

/** A behaviour that leads to a streaming function, and on to `buffered` for the replies that it hands over. */
export function streamedBy(streamer: IFunction, buffered: IOrigin) {
  const { origin, ...behaviour } = behind(streamer, InvokeMode.RESPONSE_STREAM);
  return {
    ...behaviour,
    ...UNCACHED,
    origin: new OriginGroup({
      primaryOrigin: origin,
      fallbackOrigin: buffered,
      fallbackStatusCodes: [HAND_OVER_STATUS],
    }),
    // An origin group hands over only these methods. The policy still caches nothing.
    cachedMethods: CachedMethods.CACHE_GET_HEAD_OPTIONS,
  };
}
